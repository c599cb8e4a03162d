cmake_minimum_required(VERSION 3.21...4.0)
project(lbstream_test_package LANGUAGES CXX)

find_package(lbstream REQUIRED)
add_executable(decode decode.cpp)
target_compile_features(decode PRIVATE cxx_std_17)
target_link_libraries(decode PRIVATE lbstream::lbstream)
