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
  install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/tiebreak
          PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv)\\.so")
endif()

set(CPACK_GENERATOR TGZ)
include(CPack)
