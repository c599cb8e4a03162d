# Takes the place of a release's cmake/Cargo.cmake, so that its own build gives its examples and tests
# today's library and replay server. TODAY is the build folder that has them.

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib" "${PROJECT_BINARY_DIR}/bin")
file(COPY_FILE "${TODAY}/lib/${lbstream_cargo_shared}" "${PROJECT_BINARY_DIR}/lib/${lbstream_shared_file}")
foreach(link IN LISTS lbstream_shared_links)
  file(CREATE_LINK ${lbstream_shared_file} "${PROJECT_BINARY_DIR}/lib/${link}" SYMBOLIC)
endforeach()
file(CREATE_LINK "${TODAY}/lib/${lbstream_static_file}" "${PROJECT_BINARY_DIR}/lib/${lbstream_static_file}" SYMBOLIC)
add_custom_target(lbstream_library)

set(lbstream_replay_server "${PROJECT_BINARY_DIR}/bin/lbstream-replay")
file(CREATE_LINK "${TODAY}/bin/lbstream-replay" "${lbstream_replay_server}" SYMBOLIC)
add_custom_target(lbstream_replay_server)

# The tests ask for one more library: the one that panics on request.
function(lbstream_add_cargo_helper target built copy)
  file(CREATE_LINK "${TODAY}/tests/${lbstream_static_file}" "${copy}" SYMBOLIC)
  add_custom_target(${target})
endfunction()

# Once all targets are there, those that are one C++ file with the usual options share precompiled headers.
function(lbstream_precompile_for_release)
  include("${PRECOMPILED}")
  find_package(Threads REQUIRED)
  foreach(folder IN ITEMS tests c-examples)
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      get_target_property(sources ${target} SOURCES)
      get_target_property(options ${target} COMPILE_OPTIONS)
      get_target_property(libraries ${target} LINK_LIBRARIES)
      if(sources MATCHES "\\.cpp" AND libraries MATCHES "lbstream::lbstream" AND NOT options MATCHES "no-exceptions")
        lbstream_precompile_headers_for(${target})
      endif()
    endforeach()
  endforeach()
endfunction()
if(PRECOMPILED)
  cmake_language(DEFER CALL lbstream_precompile_for_release)
endif()
