# Has cargo build the libraries into the build tree. Cargo runs on every build, since only it knows
# what is stale. Its outputs are copied only when they changed, so nothing is linked again in vain.

find_program(LBSTREAM_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED)

# Make announces a job server that it does not pass on, and cargo would warn of that.
set(lbstream_cargo "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS --unset=MFLAGS "${LBSTREAM_CARGO}")
set(lbstream_cargo_flags --locked --manifest-path "${PROJECT_SOURCE_DIR}/Cargo.toml"
  --target-dir "${LBSTREAM_CARGO_TARGET_DIR}")
set(lbstream_cargo_out "${LBSTREAM_CARGO_TARGET_DIR}")
if(LBSTREAM_RUST_TARGET)
  list(APPEND lbstream_cargo_flags --target ${LBSTREAM_RUST_TARGET})
  string(APPEND lbstream_cargo_out "/${LBSTREAM_RUST_TARGET}")
endif()

function(lbstream_add_library_target)
  set(lib "${PROJECT_BINARY_DIR}/lib")
  set(built "${lbstream_cargo_out}/release")
  file(MAKE_DIRECTORY "${lib}")

  set(build rustc ${lbstream_cargo_flags} --release --lib --crate-type cdylib --crate-type staticlib)
  if(LBSTREAM_CLIENT)
    list(APPEND build --features client)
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

  add_custom_target(lbstream_library ALL
    COMMAND ${lbstream_cargo} ${build} ${copies}
    BYPRODUCTS ${outputs}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Building lbstream with cargo"
    USES_TERMINAL VERBATIM)
endfunction()

lbstream_add_library_target()

# Builds a helper in cargo's quick profile, and copies its one output into the build tree.
function(lbstream_add_cargo_helper target output copy)
  add_custom_target(${target}
    COMMAND ${lbstream_cargo} rustc ${lbstream_cargo_flags} ${ARGN}
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${lbstream_cargo_out}/debug/${output}" "${copy}"
    BYPRODUCTS "${copy}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
endfunction()

set(lbstream_replay_server "${PROJECT_BINARY_DIR}/bin/lbstream-replay${CMAKE_EXECUTABLE_SUFFIX}")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
lbstream_add_cargo_helper(lbstream_replay_server lbstream-replay${CMAKE_EXECUTABLE_SUFFIX} "${lbstream_replay_server}"
  --bin lbstream-replay --features client,replay-server)
