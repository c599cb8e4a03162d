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
# In this order, since both cargo runs write the same static library.
if(LBSTREAM_CLIENT)
  add_dependencies(panicking_library lbstream_replay_server)
endif()
