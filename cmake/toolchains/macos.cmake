# macOS on Apple silicon, with Zig as the compiler: `pip install ziglang cargo-zigbuild`. Zig lacks Apple's
# frameworks, which the client needs, so build with -DLBSTREAM_CLIENT=OFF.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)

# Cargo takes one program as its linker, with no arguments in front of its own. So each tool gets a script.
function(use_zig_as variable tool)
  if(NOT ${variable})
    set(script "${CMAKE_BINARY_DIR}/zig-${tool}")
    file(WRITE "${script}" "#!/bin/sh\nexec cargo-zigbuild zig ${tool} -- ${ARGN} \"$@\"\n")
    file(CHMOD "${script}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
    set(${variable} "${script}" CACHE FILEPATH "")
  endif()
endfunction()

use_zig_as(CMAKE_C_COMPILER cc "-target aarch64-macos")
use_zig_as(CMAKE_CXX_COMPILER c++ "-target aarch64-macos")
use_zig_as(CMAKE_AR ar)
use_zig_as(CMAKE_RANLIB ranlib)

# The scripts take `-emit-pch` for an option of the linker.
set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)

# CMake insists on this tool, which Zig lacks and LLVM has.
file(GLOB llvm_folders /usr/lib/llvm-*/bin)
find_program(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool PATHS ${llvm_folders} REQUIRED NO_CMAKE_FIND_ROOT_PATH)

set(CMAKE_FIND_ROOT_PATH "${CMAKE_BINARY_DIR}")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
