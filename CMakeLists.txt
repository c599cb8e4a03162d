cmake_minimum_required(VERSION 3.21...4.0)

# Cargo.toml is the one source of the version.
file(STRINGS Cargo.toml version_line REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" lbstream_version "${version_line}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.toml)
project(lbstream VERSION ${lbstream_version} LANGUAGES C
  DESCRIPTION "An AI agent's event stream as typed events for C and C++")

option(LBSTREAM_CLIENT "Build the HTTP client into the library" ON)
option(LBSTREAM_MCP "With the client, build in the tools of MCP servers" ON)
option(LBSTREAM_OPTIMIZE "Optimise the library, whatever the build type" ON)
option(LBSTREAM_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(LBSTREAM_BUILD_TESTS "Build the C and C++ tests" OFF)
option(LBSTREAM_INSTALL "Add the install and package rules" ${PROJECT_IS_TOP_LEVEL})
option(LBSTREAM_INSTALL_REPLAY "Also build and install lbstream-replay, the server for tests" OFF)
option(LBSTREAM_WERROR "Make warnings errors in the examples and tests" OFF)
set(LBSTREAM_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
set(LBSTREAM_RUST_TARGET "" CACHE STRING "The Rust target triple, where the toolchain does not tell it")
set(LBSTREAM_CARGO_FLAGS "" CACHE STRING "More arguments for cargo when it builds the library, as a list")

set(lbstream_has_mcp OFF)
if(LBSTREAM_CLIENT AND LBSTREAM_MCP)
  set(lbstream_has_mcp ON)
endif()

include(cmake/Platform.cmake)
include(cmake/RustTarget.cmake)
include(cmake/Cargo.cmake)
include(cmake/lbstreamTargets.cmake)

lbstream_add_targets(
  LIBRARY_DIR "${PROJECT_BINARY_DIR}/lib"
  RUNTIME_DIR "${PROJECT_BINARY_DIR}/lib"
  HEADER_DIR "${PROJECT_SOURCE_DIR}/include"
  PREFIXED_HEADER_DIR "${PROJECT_BINARY_DIR}/include"
  SHARED "${lbstream_shared_file}" SONAME "${lbstream_soname}" IMPLIB "${lbstream_import_file}"
  STATIC "${lbstream_static_file}" NATIVE_LIBS ${lbstream_native_libs}
  CLIENT ${LBSTREAM_CLIENT} MCP ${lbstream_has_mcp}
  GLOBAL)
add_dependencies(lbstream::shared lbstream_library)
add_dependencies(lbstream::static lbstream_library)

# As in an installed tree, <lbstream/types.hpp> works beside <types.hpp>.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/include" include/*.h include/*.hpp)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT "include/lbstream/${header}" CONTENT "#include \"${PROJECT_SOURCE_DIR}/include/${header}\"\n")
endforeach()

if(LBSTREAM_BUILD_EXAMPLES OR LBSTREAM_BUILD_TESTS)
  enable_language(CXX)
  include(cmake/Programs.cmake)
  add_subdirectory(c-examples)
endif()
if(LBSTREAM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(LBSTREAM_INSTALL)
  include(cmake/Install.cmake)
endif()
