# The examples on every platform, also under an emulator. test_examples.py tries them further, on POSIX.

function(lbstream_example_test name input line)
  file(CONFIGURE OUTPUT ${name}.txt CONTENT "...\n@line@\n...\n" @ONLY)
  lbstream_test_output(${name} ${input} "${CMAKE_CURRENT_BINARY_DIR}/${name}.txt" ${ARGN})
endfunction()

set(line "The shares now trade at 31 times earnings, above their peers’ 24.")
lbstream_example_test(example_replay samples/longbridge.sse "${line}" ${LBSTREAM_TEST_WRAPPER} $<TARGET_FILE:replay>)
lbstream_example_test(example_summary samples/longbridge.sse "${line}" ${LBSTREAM_TEST_WRAPPER} $<TARGET_FILE:summary>)
if(LBSTREAM_CLIENT)
  lbstream_example_test(example_ask samples/longbridge.sse "${line}"
    "${lbstream_replay_server}" samples/longbridge.sse -- ${LBSTREAM_TEST_WRAPPER} $<TARGET_FILE:ask> agent "Why?")
endif()
