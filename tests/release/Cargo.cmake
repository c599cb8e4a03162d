# Takes the place of a release's cmake/Cargo.cmake, so that its own build gives its examples and tests
# today's library and replay server. TODAY is the build folder that has them.

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib" "${PROJECT_BINARY_DIR}/bin")
file(COPY_FILE "${TODAY}/lib/${lbstream_cargo_shared}" "${PROJECT_BINARY_DIR}/lib/${lbstream_shared_file}")
foreach(link IN LISTS lbstream_shared_links)
  file(CREATE_LINK ${lbstream_shared_file} "${PROJECT_BINARY_DIR}/lib/${link}" SYMBOLIC)
endforeach()
add_custom_target(lbstream_library)

set(lbstream_replay_server "${PROJECT_BINARY_DIR}/bin/lbstream-replay")
file(CREATE_LINK "${TODAY}/bin/lbstream-replay" "${lbstream_replay_server}" SYMBOLIC)
add_custom_target(lbstream_replay_server)

# The tests ask for one more library: the one that panics on request.
function(lbstream_add_cargo_helper target built copy)
  file(CREATE_LINK "${TODAY}/tests/${lbstream_static_file}" "${copy}" SYMBOLIC)
  add_custom_target(${target})
endfunction()
