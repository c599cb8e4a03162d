# The C and C++ tests of the client. Each runs under the replay server.

set_target_properties(lbstream_replay_server PROPERTIES EXCLUDE_FROM_ALL OFF)

set(interrupt samples/longbridge-interrupt.sse samples/longbridge-resumed.sse)
lbstream_test_program(c_client c/client.c)
lbstream_test_program(cpp_client cpp/client.cpp $<TARGET_OBJECTS:every_header>)
lbstream_test_program(cpp_official_interface cpp/official_interface.cpp)

lbstream_client_test(c_client c_client ${interrupt})
lbstream_client_test(c_client_dropped c_client --drop-at 800 ${interrupt})
lbstream_client_test(cpp_official_interface cpp_official_interface --pace 1 ${interrupt})
lbstream_client_test(cpp_client cpp_client --stall-at 800 ${interrupt} -- "${CMAKE_CURRENT_BINARY_DIR}/tokens")

foreach(name IN ITEMS come_back event_loop sign_in)
  lbstream_test_program(c_${name} c/${name}.c)
endforeach()
if(WIN32)
  target_link_libraries(c_event_loop PRIVATE ws2_32)
endif()
set(conversation --pace 30 --follow-up samples/longbridge.sse ${interrupt})
lbstream_client_test(c_come_back c_come_back ${conversation})
lbstream_client_test(c_come_back_from_chat c_come_back --no-reconnect ${conversation} -- from-chat)
lbstream_client_test(c_event_loop c_event_loop --pace 30 --drop-at 4000 --no-reconnect samples/longbridge.sse)
lbstream_client_test(c_sign_in c_sign_in samples/longbridge.sse -- "${CMAKE_CURRENT_BINARY_DIR}/c_tokens")

set(tool_loop samples/ollama.jsonl samples/ollama-answer.jsonl)
lbstream_test_program(c_run c/run.c)
foreach(name IN ITEMS chat_agent programs peer)
  lbstream_test_program(cpp_${name} cpp/${name}.cpp)
  lbstream_precompile_headers_for(cpp_${name})
endforeach()
# Wine starts a Windows program by itself, but qemu must be named again.
if(NOT WIN32)
  set(peer ${CMAKE_CROSSCOMPILING_EMULATOR})
endif()
list(APPEND peer $<TARGET_FILE:cpp_peer>)
lbstream_client_test(c_run c_run --provider 429 ${tool_loop} ${tool_loop})
lbstream_client_test(cpp_chat_agent cpp_chat_agent --provider ${tool_loop} ${tool_loop} ${tool_loop})
lbstream_client_test(cpp_programs cpp_programs --pace 20 --provider ${tool_loop} ${tool_loop} ${tool_loop} -- ${peer})
set_property(TEST cpp_programs APPEND PROPERTY ENVIRONMENT VALGRIND_OPTS=--child-silent-after-fork=yes)

# Signals and fork, with a stand-in for pthread_create that needs ELF's way of linking.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  lbstream_test_program(c_guest c/guest.c)
  target_link_libraries(c_guest PRIVATE ${CMAKE_DL_LIBS})
  foreach(case IN ITEMS signals hang_up fork exit no_threads)
    lbstream_client_test(c_guest_${case} c_guest --pace 30 samples/longbridge.sse -- ${case})
    # Valgrind would report what a look-up thread's resolver holds, and all that a forked child leaves alone.
    set_property(TEST c_guest_${case} APPEND PROPERTY ENVIRONMENT
      "VALGRIND_OPTS=--run-libc-freeres=no --child-silent-after-fork=yes")
  endforeach()
endif()
