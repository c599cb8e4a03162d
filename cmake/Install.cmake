# Install rules and packages. Every path in them is relative, so the prefix can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(lib "${PROJECT_BINARY_DIR}/lib")
if(CMAKE_VERSION VERSION_GREATER_EQUAL 4.5)
  set(from_cargo BUILD_DEPENDS lbstream_library)
endif()
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/lbstream")
if(WIN32)
  install(PROGRAMS "${lib}/${lbstream_shared_file}" TYPE BIN ${from_cargo})
else()
  install(PROGRAMS "${lib}/${lbstream_shared_file}" TYPE LIB ${from_cargo})
  # `--strip` knows only targets that CMake compiled itself.
  install(CODE "if(CMAKE_INSTALL_DO_STRIP)
    cmake_path(APPEND CMAKE_INSTALL_PREFIX \"${CMAKE_INSTALL_LIBDIR}\" ${lbstream_shared_file} OUTPUT_VARIABLE installed)
    execute_process(COMMAND \"${CMAKE_STRIP}\" -x \"\$ENV{DESTDIR}\${installed}\" COMMAND_ERROR_IS_FATAL ANY)
  endif()")
endif()
foreach(file IN ITEMS ${lbstream_shared_links} ${lbstream_import_file} ${lbstream_static_file})
  install(FILES "${lib}/${file}" TYPE LIB ${from_cargo})
endforeach()
if(LBSTREAM_INSTALL_REPLAY)
  # Unlike the tests' server, this one is optimised, and is for the target. It has a folder of its own, since
  # cargo would replace the libraries with those of its features.
  set(replay_dir "${LBSTREAM_CARGO_TARGET_DIR}/replay")
  cmake_path(APPEND replay_dir ${lbstream_rust_target} release lbstream-replay${CMAKE_EXECUTABLE_SUFFIX}
    OUTPUT_VARIABLE replay)
  add_custom_target(lbstream_installed_replay ALL
    COMMAND ${lbstream_cargo_anywhere} --target-dir "${replay_dir}" ${lbstream_target_flags} --release
      --bin lbstream-replay --no-default-features --features replay-server -- -C strip=symbols
    USES_TERMINAL VERBATIM)
  install(PROGRAMS "${replay}" TYPE BIN)
endif()
install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/lbstream")
install(FILES LICENSE-APACHE LICENSE-MIT DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/lbstream")

configure_package_config_file(cmake/lbstreamConfig.cmake.in lbstreamConfig.cmake
  INSTALL_DESTINATION "${package_dir}"
  PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(lbstreamConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/lbstreamConfig.cmake" "${PROJECT_BINARY_DIR}/lbstreamConfigVersion.cmake"
  cmake/lbstreamTargets.cmake DESTINATION "${package_dir}")

file(RELATIVE_PATH pc_includedir "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set(pc_native_libs ${lbstream_native_libs})
list(TRANSFORM pc_native_libs PREPEND -l REGEX "^[^-]")
list(JOIN pc_native_libs " " pc_native_libs)
if(LBSTREAM_CLIENT)
  set(pc_client true)
  set(pc_defines " -DLB_STREAM_HAS_CLIENT")
else()
  set(pc_client false)
  set(pc_defines "")
endif()
if(lbstream_has_mcp)
  string(APPEND pc_defines " -DLB_STREAM_HAS_MCP")
endif()
configure_file(cmake/lbstream.pc.in lbstream.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/lbstream.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

# A project that includes this one has its own packages.
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    list(APPEND CPACK_GENERATOR DEB)
  endif()
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The lbstream authors")
  set(CPACK_PACKAGE_DESCRIPTION "The shared and static libraries, with headers and CMake and pkg-config files.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  find_program(LBSTREAM_SHLIBDEPS dpkg-shlibdeps)
  if(LBSTREAM_SHLIBDEPS)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  endif()
  include(CPack)
endif()
