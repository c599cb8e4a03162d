# Has cargo build the libraries into the build tree. Cargo runs on every build, since only it knows
# what is stale. Its outputs are copied only when they changed, so nothing is linked again in vain.

find_program(LBSTREAM_CARGO cargo PATHS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED
  NO_CMAKE_FIND_ROOT_PATH)

# Make announces a job server that it does not pass on, and cargo would warn of that.
set(lbstream_cargo_anywhere "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS --unset=MFLAGS ${lbstream_target_env}
  "${LBSTREAM_CARGO}" rustc --locked --manifest-path "${PROJECT_SOURCE_DIR}/Cargo.toml")
set(lbstream_cargo ${lbstream_cargo_anywhere} --target-dir "${LBSTREAM_CARGO_TARGET_DIR}")
list(APPEND lbstream_target_flags ${LBSTREAM_CARGO_FLAGS})
cmake_path(APPEND LBSTREAM_CARGO_TARGET_DIR ${lbstream_rust_target} OUTPUT_VARIABLE lbstream_cargo_out)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib" "${PROJECT_BINARY_DIR}/bin")

function(lbstream_add_library_target)
  set(lib "${PROJECT_BINARY_DIR}/lib")
  set(build ${lbstream_target_flags} --lib --crate-type cdylib --crate-type staticlib)
  if(LBSTREAM_OPTIMIZE AND CMAKE_BUILD_TYPE STREQUAL "MinSizeRel")
    list(APPEND build --profile size)
    set(built "${lbstream_cargo_out}/size")
  elseif(LBSTREAM_OPTIMIZE)
    list(APPEND build --release)
    set(built "${lbstream_cargo_out}/release")
  else()
    set(built "${lbstream_cargo_out}/debug")
  endif()
  if(lbstream_has_mcp)
    list(APPEND build --features mcp)
  elseif(LBSTREAM_CLIENT)
    list(APPEND build --features client)
  endif()
  if(MSVC)
    set(lbstream_link_arg "/OUT:${built}/${lbstream_cargo_shared}")
  endif()
  # Set here and not in build.rs, from where it would leak into Rust programs that use the crate.
  if(lbstream_link_arg)
    list(APPEND build -- -C link-arg=${lbstream_link_arg})
  endif()

  set(outputs "${lib}/${lbstream_shared_file}")
  set(copies COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${built}/${lbstream_cargo_shared}" ${outputs})
  foreach(file IN ITEMS ${lbstream_static_file} ${lbstream_import_file})
    list(APPEND outputs "${lib}/${file}")
    list(APPEND copies COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${built}/${file}" "${lib}/${file}")
  endforeach()
  set(points_to ${lbstream_shared_file})
  foreach(link IN LISTS lbstream_shared_links)
    list(APPEND copies COMMAND "${CMAKE_COMMAND}" -E create_symlink ${points_to} "${lib}/${link}")
    set(points_to ${link})
  endforeach()
  # Windows looks for a DLL beside the program, which for the examples and tests is in bin.
  if(WIN32)
    list(APPEND copies COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${lib}/${lbstream_shared_file}"
      "${PROJECT_BINARY_DIR}/bin")
  endif()

  add_custom_target(lbstream_library ALL
    COMMAND ${lbstream_cargo} ${build} ${copies}
    BYPRODUCTS ${outputs}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Building lbstream with cargo"
    USES_TERMINAL VERBATIM)
endfunction()

lbstream_add_library_target()

# Runs cargo with ARGN, in its quick profile, and copies the file `built` to `copy`.
function(lbstream_add_cargo_helper target built copy)
  add_custom_target(${target}
    COMMAND ${lbstream_cargo} ${ARGN}
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${built}" "${copy}"
    BYPRODUCTS "${copy}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
  # Both may write the same files, so the library's must be copied first.
  if(NOT LBSTREAM_OPTIMIZE)
    add_dependencies(${target} lbstream_library)
  endif()
endfunction()

# The server is a tool for this machine, also in a cross build, where it starts the emulator.
set(lbstream_replay_file lbstream-replay)
if(CMAKE_HOST_WIN32)
  string(APPEND lbstream_replay_file .exe)
endif()
set(lbstream_replay_server "${PROJECT_BINARY_DIR}/bin/${lbstream_replay_file}")
lbstream_add_cargo_helper(lbstream_replay_server "${LBSTREAM_CARGO_TARGET_DIR}/debug/${lbstream_replay_file}"
  "${lbstream_replay_server}" --bin lbstream-replay --all-features)
