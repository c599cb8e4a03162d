# An outside project, which gets lbstream by the route that ROUTE names.
cmake_minimum_required(VERSION 3.21...4.0)
project(consumer LANGUAGES C CXX)

if(ROUTE STREQUAL "find_package")
  # What a project that was written for the first release asks for.
  find_package(lbstream 0.1 REQUIRED)
  message(STATUS "lbstream ${lbstream_VERSION}, client: ${lbstream_HAS_CLIENT}")
elseif(ROUTE STREQUAL "add_subdirectory")
  add_subdirectory("${SOURCE}" lbstream)
elseif(ROUTE STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(lbstream GIT_REPOSITORY "file://${SOURCE}" GIT_TAG main)
  FetchContent_MakeAvailable(lbstream)
endif()

add_executable(in_c main.c)
add_executable(in_cpp main.cpp)
target_link_libraries(in_c PRIVATE lbstream::lbstream)
target_link_libraries(in_cpp PRIVATE lbstream::lbstream)

add_executable(in_namespace ../conan/decode.cpp)
target_link_libraries(in_namespace PRIVATE lbstream::namespaced)

find_package(CURL REQUIRED)
add_executable(replay ../../c-examples/replay.c)
add_executable(agent ../../c-examples/agent.c)
target_link_libraries(replay PRIVATE lbstream::lbstream)
target_link_libraries(agent PRIVATE lbstream::lbstream CURL::libcurl)
