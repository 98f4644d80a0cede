# Installs the headers, the kernels and the CMake package, and the command if it was built.
include(CMakePackageConfigHelpers)

target_include_directories(tiebreak_kernels INTERFACE "$<INSTALL_INTERFACE:include>")
install(DIRECTORY include/tiebreak DESTINATION include)
install(TARGETS tiebreak_kernels tiebreak_highway tiebreak_core EXPORT kernels
        ARCHIVE DESTINATION lib/tiebreak)
install(EXPORT kernels NAMESPACE tiebreak:: DESTINATION lib/cmake/tiebreak)
write_basic_package_version_file(tiebreakConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/tiebreakConfig.cmake cmake/launcher.in
              "${PROJECT_BINARY_DIR}/tiebreakConfigVersion.cmake" DESTINATION lib/cmake/tiebreak)
install(FILES LICENSE README.md DESTINATION share/doc/tiebreak)
install(DIRECTORY docs examples DESTINATION share/doc/tiebreak)

if(TARGET tiebreak)
  install(TARGETS tiebreak highway_plugin RUNTIME_DEPENDENCY_SET libraries
          RUNTIME DESTINATION bin LIBRARY DESTINATION lib/tiebreak)
  # All but the C library come along, so that the command outlives the toolchain.
  set(from_the_system "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv)\\.so")
  if(SKBUILD)
    # A manylinux wheel may ask no more of libstdc++ than an old system has, as Highway does.
    target_link_options(tiebreak PRIVATE -static-libstdc++)
    list(APPEND from_the_system "^libstdc")
  endif()
  install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/tiebreak
          PRE_EXCLUDE_REGEXES ${from_the_system})
  # The compiler adds its own folder to the search path, and pip builds in a temporary one.
  install(CODE [[
    set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
    file(RPATH_SET FILE "${prefix}/bin/tiebreak" NEW_RPATH "$ORIGIN/../lib/tiebreak")
    file(RPATH_SET FILE "${prefix}/lib/tiebreak/highway.so" NEW_RPATH "$ORIGIN")
  ]])
endif()

set(CPACK_GENERATOR TGZ)
include(CPack)
