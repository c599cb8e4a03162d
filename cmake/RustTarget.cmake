# Has cargo build for the machine that CMake builds for, with the same tools. It sets:
#   lbstream_rust_target    the Rust target triple, or "" for this machine
#   lbstream_target_flags   cargo's arguments for that target
#   lbstream_target_env     how crates with C code find that target's compiler
include(CheckCSourceCompiles)

# Sets `out` to the first name whose condition holds in the preprocessor. ARGN has pairs of the two.
# Asking the compiler is exact, while CMAKE_SYSTEM_PROCESSOR may be any word, and ignores flags.
function(lbstream_ask_compiler out)
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(${out} "" PARENT_SCOPE)
  while(ARGN)
    list(POP_FRONT ARGN name condition)
    check_c_source_compiles("#include <stdlib.h>\n#if !(${condition})\n#error no\n#endif\nint yes;"
      LBSTREAM_TARGET_IS_${name})
    if(LBSTREAM_TARGET_IS_${name})
      set(${out} ${name} PARENT_SCOPE)
      return()
    endif()
  endwhile()
endfunction()

function(lbstream_derive_rust_target out)
  lbstream_ask_compiler(processor
    aarch64 "__aarch64__ || _M_ARM64"
    x86_64 "__x86_64__ || _M_X64"
    i686 "__i386__ || _M_IX86"
    armv7 "__arm__ && __ARM_ARCH >= 7"
    arm "__arm__ && __ARM_ARCH == 6")
  if(MSVC)
    set(system pc-windows-msvc)
  elseif(MINGW)
    set(system pc-windows-gnu)
  elseif(CMAKE_SYSTEM_NAME STREQUAL "Darwin")
    set(system apple-darwin)
  elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # musl has no macro of its own, so it must be named in LBSTREAM_RUST_TARGET.
    lbstream_ask_compiler(system
      unknown-linux-gnueabihf "__GLIBC__ && __arm__ && __ARM_PCS_VFP"
      unknown-linux-gnueabi "__GLIBC__ && __arm__"
      unknown-linux-gnu "__GLIBC__")
  endif()
  if(NOT processor OR NOT system)
    message(FATAL_ERROR "lbstream cannot tell which Rust target ${CMAKE_C_COMPILER} builds for. "
      "Set LBSTREAM_RUST_TARGET to one from `rustc --print target-list`.")
  endif()
  set(${out} ${processor}-${system} PARENT_SCOPE)
endfunction()

function(lbstream_pass_tools_to_cargo triple)
  set(c_flags "")
  if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILE_OPTIONS_TARGET)
    list(APPEND c_flags "${CMAKE_C_COMPILE_OPTIONS_TARGET}${CMAKE_C_COMPILER_TARGET}")
  endif()
  if(CMAKE_SYSROOT)
    list(APPEND c_flags "--sysroot=${CMAKE_SYSROOT}")
  endif()
  separate_arguments(own_flags NATIVE_COMMAND "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS}")
  list(APPEND c_flags ${own_flags})
  separate_arguments(linker_flags NATIVE_COMMAND "${CMAKE_SHARED_LINKER_FLAGS}")

  set(link_args ${c_flags} ${linker_flags})
  list(TRANSFORM link_args REPLACE "^(.+)$" "'-Clink-arg=\\1'")
  list(JOIN link_args "," link_args)
  set(lbstream_target_flags ${lbstream_target_flags}
    --config "target.${triple}.linker='${CMAKE_C_COMPILER}'"
    --config "target.${triple}.rustflags=[${link_args}]" PARENT_SCOPE)

  list(TRANSFORM c_flags REPLACE "^(.+)$" "'\\1'")
  list(JOIN c_flags " " c_flags)
  string(REPLACE "-" "_" suffix ${triple})
  set(lbstream_target_env "CC_${suffix}=${CMAKE_C_COMPILER}" "AR_${suffix}=${CMAKE_AR}" "CFLAGS_${suffix}=${c_flags}"
    CC_SHELL_ESCAPED_FLAGS=1 PARENT_SCOPE)
endfunction()

set(lbstream_rust_target "${LBSTREAM_RUST_TARGET}")
set(lbstream_target_flags "")
set(lbstream_target_env "")
if(CMAKE_CROSSCOMPILING AND NOT lbstream_rust_target)
  lbstream_derive_rust_target(lbstream_rust_target)
endif()
if(lbstream_rust_target)
  message(STATUS "lbstream builds for ${lbstream_rust_target}; `rustup target add` installs its standard library")
  set(lbstream_target_flags --target ${lbstream_rust_target})
endif()
# Rust finds Microsoft's tools by itself.
if(CMAKE_CROSSCOMPILING AND NOT MSVC)
  lbstream_pass_tools_to_cargo(${lbstream_rust_target})
endif()
