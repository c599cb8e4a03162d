# The C and C++ tests of the client. Each runs under the replay server.

set(interrupt samples/longbridge-interrupt.sse samples/longbridge-resumed.sse)
lbstream_test_program(c_client c/client.c)
lbstream_test_program(cpp_client cpp/client.cpp $<TARGET_OBJECTS:every_header>)
lbstream_test_program(cpp_official_interface cpp/official_interface.cpp)

lbstream_client_test(c_client c_client ${interrupt})
lbstream_client_test(c_client_dropped c_client --drop-at 800 ${interrupt})
lbstream_client_test(cpp_official_interface cpp_official_interface --pace 1 ${interrupt})
lbstream_client_test(cpp_client cpp_client --stall-at 800 ${interrupt} -- "${CMAKE_CURRENT_BINARY_DIR}/tokens")
