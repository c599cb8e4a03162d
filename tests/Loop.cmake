# The C and C++ tests of the history, of JSON look-ups, and of runs that need no client.
foreach(name IN ITEMS history json_lookup serving)
  lbstream_test_program(c_${name} c/${name}.c)
  lbstream_test(c_${name} ${LBSTREAM_TEST_WRAPPER} $<TARGET_FILE:c_${name}>)
endforeach()

if(UNIX)
  lbstream_test_program(c_jobs c/jobs.c)
  lbstream_test(c_jobs ${LBSTREAM_TEST_WRAPPER} $<TARGET_FILE:c_jobs>)
endif()

foreach(name IN ITEMS typed_tools random_steps)
  lbstream_test_program(cpp_${name} cpp/${name}.cpp)
  lbstream_precompile_headers_for(cpp_${name})
  lbstream_test(cpp_${name} ${LBSTREAM_TEST_WRAPPER} $<TARGET_FILE:cpp_${name}> "${CMAKE_CURRENT_BINARY_DIR}/${name}.json")
endforeach()

lbstream_test_program(cpp_history cpp/history.cpp $<TARGET_OBJECTS:every_header>)
lbstream_test(cpp_history ${LBSTREAM_TEST_WRAPPER} $<TARGET_FILE:cpp_history>)
if(NOT MSVC)
  target_compile_options(cpp_history PRIVATE -fno-exceptions)
endif()

if(TARGET agent AND UNIX AND NOT CMAKE_CROSSCOMPILING)
  set(Python3_FIND_UNVERSIONED_NAMES FIRST)
  find_package(Python3 3.10 REQUIRED)
  lbstream_test(agents "${Python3_EXECUTABLE}" tests/agent/test_agents.py)
  set_property(TEST agents APPEND PROPERTY ENVIRONMENT "EXAMPLES=${PROJECT_BINARY_DIR}/bin")
endif()

if(TARGET gateway)
  lbstream_test(gateway "${Python3_EXECUTABLE}" tests/agent/test_gateway.py)
  set_property(TEST gateway APPEND PROPERTY ENVIRONMENT "EXAMPLES=${PROJECT_BINARY_DIR}/bin")
endif()
