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
