set(LBSTREAM_TEST_WRAPPER "" CACHE STRING "A command to run each test program under, such as valgrind;-q")
list(APPEND LBSTREAM_TEST_WRAPPER ${CMAKE_CROSSCOMPILING_EMULATOR})
find_package(Threads REQUIRED)
if(CMAKE_HOST_UNIX)
  set(Python3_FIND_UNVERSIONED_NAMES FIRST) # A versioned name may be an inactive pyenv shim.
  find_package(Python3 3.10 REQUIRED)
endif()

file(TOUCH "${CMAKE_CURRENT_BINARY_DIR}/no_certificates.pem")
include(Precompiled.cmake)

function(lbstream_test_program name)
  add_executable(${name} ${ARGN})
  lbstream_configure_program(${name})
  target_link_libraries(${name} PRIVATE lbstream::lbstream Threads::Threads)
endfunction()

function(lbstream_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  # No test needs the system's certificates, and under Valgrind each client would take seconds to read them.
  set_tests_properties(${name} PROPERTIES TIMEOUT 180
    ENVIRONMENT "PYTHONDONTWRITEBYTECODE=1;SSL_CERT_FILE=${CMAKE_CURRENT_BINARY_DIR}/no_certificates.pem;SSL_CERT_DIR=")
endfunction()

# Runs the command in ARGN on the file `input`, and compares what it prints with the file `expected`.
function(lbstream_test_output name input expected)
  list(JOIN ARGN "$<SEMICOLON>" command)
  lbstream_test(${name} "${CMAKE_COMMAND}" "-DCOMMAND=${command}" "-DINPUT=${input}" "-DEXPECTED=${expected}"
    -P tests/ExpectOutput.cmake)
endfunction()

# Runs a program under the replay server. Those of ARGN before `--` are the server's.
function(lbstream_client_test name program)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "--")
  lbstream_test(${name} "${lbstream_replay_server}" ${arg_UNPARSED_ARGUMENTS} --
    ${LBSTREAM_TEST_WRAPPER} $<TARGET_FILE:${program}> ${arg_--})
endfunction()

foreach(name IN ITEMS conversation_fields agent_fields ownership arguments bad_frames transcript sdk_names own_http)
  lbstream_test_program(c_${name} c/${name}.c)
  lbstream_test(c_${name} ${LBSTREAM_TEST_WRAPPER} $<TARGET_FILE:c_${name}>)
endforeach()

add_library(every_header OBJECT cpp/every_header.cpp)
lbstream_configure_program(every_header)
target_link_libraries(every_header PRIVATE lbstream::lbstream)
foreach(name IN ITEMS conversation_fields agent_fields decoder growth modern)
  lbstream_test_program(cpp_${name} cpp/${name}.cpp $<TARGET_OBJECTS:every_header>)
  lbstream_test(cpp_${name} ${LBSTREAM_TEST_WRAPPER} $<TARGET_FILE:cpp_${name}>)
endforeach()
set_target_properties(cpp_modern PROPERTIES CXX_STANDARD 20)
if(NOT MSVC)
  target_compile_options(cpp_modern PRIVATE -fno-exceptions)
  target_compile_options(cpp_decoder PRIVATE -fno-exceptions)
  target_compile_options(every_header PRIVATE -fno-exceptions)
endif()

add_executable(cpp_beside_the_sdk cpp/beside_the_sdk.cpp $<TARGET_OBJECTS:every_header>)
lbstream_configure_program(cpp_beside_the_sdk)
target_link_libraries(cpp_beside_the_sdk PRIVATE lbstream::namespaced)
target_include_directories(cpp_beside_the_sdk PRIVATE cpp/official_sdk)
lbstream_test(cpp_beside_the_sdk ${LBSTREAM_TEST_WRAPPER} $<TARGET_FILE:cpp_beside_the_sdk>)

# Whatever the other tests link, this one shows that the static library names all that it needs.
add_executable(cpp_static conan/decode.cpp)
lbstream_configure_program(cpp_static)
target_link_libraries(cpp_static PRIVATE lbstream::static)
lbstream_test(cpp_static ${LBSTREAM_TEST_WRAPPER} $<TARGET_FILE:cpp_static>)

# The switch that forces a panic is in no feature, so no user's build can have it.
set(panicking "${CMAKE_CURRENT_BINARY_DIR}/${lbstream_static_file}")
lbstream_add_cargo_helper(panicking_library "${lbstream_cargo_out}/debug/${lbstream_static_file}" "${panicking}"
  ${lbstream_target_flags} --lib --crate-type staticlib -- --cfg lbstream_forced_panic)
add_executable(c_forced_panic c/forced_panic.c)
lbstream_configure_program(c_forced_panic)
add_dependencies(c_forced_panic panicking_library)
target_include_directories(c_forced_panic PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(c_forced_panic PRIVATE "${panicking}" ${lbstream_native_libs})
lbstream_test(c_forced_panic ${LBSTREAM_TEST_WRAPPER} $<TARGET_FILE:c_forced_panic>)
set_property(TEST c_forced_panic APPEND PROPERTY ENVIRONMENT RUST_BACKTRACE=0)

include(Loop.cmake)
if(LBSTREAM_CLIENT)
  # In this order, since both cargo runs write the same static library.
  add_dependencies(panicking_library lbstream_replay_server)
  include(Client.cmake)
endif()

add_library(abi_layout OBJECT abi/layout.c)
lbstream_configure_program(abi_layout)
set_target_properties(abi_layout PROPERTIES C_STANDARD 11)
target_link_libraries(abi_layout PRIVATE lbstream::lbstream)

include(Examples.cmake)
include(DocPrograms.cmake)

if(CMAKE_HOST_UNIX)
  find_program(LBSTREAM_CLANG clang)
  if(LBSTREAM_CLANG)
    lbstream_test(abi_gate "${Python3_EXECUTABLE}" tests/abi/gate.py check $<TARGET_LINKER_FILE:lbstream::shared>)
    set_property(TEST abi_gate APPEND PROPERTY ENVIRONMENT "NM=${CMAKE_NM}")
    lbstream_test(abi_gate_itself "${Python3_EXECUTABLE}" tests/abi/test_gate.py)
  else()
    message(STATUS "clang was not found, so the ABI records are not compared with the header")
  endif()
  if(NOT CMAKE_CROSSCOMPILING)
    lbstream_test(examples "${Python3_EXECUTABLE}" tests/test_examples.py)
    set_property(TEST examples APPEND PROPERTY ENVIRONMENT "EXAMPLES=${PROJECT_BINARY_DIR}/bin")
  endif()
endif()
