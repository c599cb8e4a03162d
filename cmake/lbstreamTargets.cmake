# Defines lbstream::shared, lbstream::static and lbstream::lbstream. The build tree and the
# installed package both call this, so the two cannot drift apart.
function(lbstream_add_targets)
  cmake_parse_arguments(PARSE_ARGV 0 arg "GLOBAL" "LIBRARY_DIR;RUNTIME_DIR;SHARED;SONAME;IMPLIB;STATIC;CLIENT"
    "INCLUDE_DIRS;NATIVE_LIBS")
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

  foreach(target IN ITEMS lbstream::shared lbstream::static)
    target_include_directories(${target} INTERFACE ${arg_INCLUDE_DIRS})
    target_compile_features(${target} INTERFACE cxx_std_17)
    if(arg_CLIENT)
      target_compile_definitions(${target} INTERFACE LB_STREAM_HAS_CLIENT)
    endif()
  endforeach()

  add_library(lbstream::lbstream INTERFACE IMPORTED ${scope})
  if(BUILD_SHARED_LIBS)
    target_link_libraries(lbstream::lbstream INTERFACE lbstream::shared)
  else()
    target_link_libraries(lbstream::lbstream INTERFACE lbstream::static)
  endif()
endfunction()
