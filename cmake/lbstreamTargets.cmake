# Defines lbstream::shared, lbstream::static, lbstream::lbstream and lbstream::namespaced. The build
# tree and the installed package both call this, so the two cannot drift apart.
# HEADER_DIR has types.hpp, and PREFIXED_HEADER_DIR has lbstream/types.hpp.
function(lbstream_add_targets)
  # Not PARSE_ARGV, which warns of an empty value unless the calling project has set policy CMP0174.
  cmake_parse_arguments(arg "GLOBAL"
    "LIBRARY_DIR;RUNTIME_DIR;HEADER_DIR;PREFIXED_HEADER_DIR;SHARED;SONAME;IMPLIB;STATIC;CLIENT;MCP" "NATIVE_LIBS" ${ARGN})
  set(scope "")
  if(arg_GLOBAL)
    set(scope GLOBAL)
  endif()

  add_library(lbstream::shared SHARED IMPORTED ${scope})
  if(arg_IMPLIB)
    set_target_properties(lbstream::shared PROPERTIES
      IMPORTED_LOCATION "${arg_RUNTIME_DIR}/${arg_SHARED}" IMPORTED_IMPLIB "${arg_LIBRARY_DIR}/${arg_IMPLIB}")
  else()
    set_target_properties(lbstream::shared PROPERTIES
      IMPORTED_LOCATION "${arg_LIBRARY_DIR}/${arg_SHARED}" IMPORTED_SONAME "${arg_SONAME}")
  endif()

  add_library(lbstream::static STATIC IMPORTED ${scope})
  set_target_properties(lbstream::static PROPERTIES
    IMPORTED_LOCATION "${arg_LIBRARY_DIR}/${arg_STATIC}" INTERFACE_LINK_LIBRARIES "${arg_NATIVE_LIBS}")

  set(library lbstream::static)
  if(BUILD_SHARED_LIBS)
    set(library lbstream::shared)
  endif()
  add_library(lbstream::lbstream INTERFACE IMPORTED ${scope})
  target_link_libraries(lbstream::lbstream INTERFACE ${library})

  # For use beside the official SDK, which has its own types.hpp and its own names in `longbridge`.
  add_library(lbstream::namespaced INTERFACE IMPORTED ${scope})
  target_link_libraries(lbstream::namespaced INTERFACE $<LINK_ONLY:${library}>)
  target_compile_definitions(lbstream::namespaced INTERFACE LB_STREAM_NAMESPACED)

  target_include_directories(lbstream::shared INTERFACE "${arg_HEADER_DIR}")
  target_include_directories(lbstream::static INTERFACE "${arg_HEADER_DIR}")
  foreach(target IN ITEMS lbstream::shared lbstream::static lbstream::namespaced)
    target_include_directories(${target} INTERFACE "${arg_PREFIXED_HEADER_DIR}")
    target_compile_features(${target} INTERFACE cxx_std_17)
    if(arg_CLIENT)
      target_compile_definitions(${target} INTERFACE LB_STREAM_HAS_CLIENT)
    endif()
    if(arg_MCP)
      target_compile_definitions(${target} INTERFACE LB_STREAM_HAS_MCP)
    endif()
  endforeach()
endfunction()
