# The C and C++ tests of the history and of JSON look-ups.
foreach(name IN ITEMS history json_lookup)
  lbstream_test_program(c_${name} c/${name}.c)
  lbstream_test(c_${name} ${LBSTREAM_TEST_WRAPPER} $<TARGET_FILE:c_${name}>)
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
