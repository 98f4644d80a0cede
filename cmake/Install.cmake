# Installs the headers, the kernels and the CMake package, and the command and tiebreak::check if they
# were built.
include(CMakePackageConfigHelpers)

install(DIRECTORY include/tiebreak DESTINATION include)
# A Highway that was downloaded is not installed, and the kernels are of no use without it.
get_target_property(highway_is_installed hwy::hwy IMPORTED)
if(highway_is_installed)
  target_include_directories(tiebreak_kernels INTERFACE "$<INSTALL_INTERFACE:include>")
  install(TARGETS tiebreak_kernels tiebreak_highway tiebreak_core EXPORT kernels
          ARCHIVE DESTINATION lib/tiebreak)
  install(EXPORT kernels NAMESPACE tiebreak:: DESTINATION lib/cmake/tiebreak)
endif()
write_basic_package_version_file(tiebreakConfigVersion.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)
if(TIEBREAK_LIBFUZZER)
  set(guided ON)
endif()
configure_file(cmake/tiebreakConfig.cmake.in tiebreakConfig.cmake @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/tiebreakConfig.cmake"
              "${PROJECT_BINARY_DIR}/tiebreakConfigVersion.cmake" cmake/AddFuzzer.cmake cmake/launcher.in
        DESTINATION lib/cmake/tiebreak)
install(FILES LICENSE README.md DESTINATION share/doc/tiebreak)
install(DIRECTORY docs examples licenses DESTINATION share/doc/tiebreak)

if(TARGET tiebreak)
  install(TARGETS tiebreak tiebreak_check highway_plugin RUNTIME_DEPENDENCY_SET libraries
          RUNTIME DESTINATION bin LIBRARY DESTINATION lib/tiebreak)
  # All but the C library come along, so that the command outlives the toolchain.
  set(from_the_system "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv)\\.so")
  if(SKBUILD)
    # A manylinux wheel may ask no more of these than an old system has.
    target_link_options(tiebreak PRIVATE -static-libstdc++)
    list(APPEND from_the_system "^libstdc" "^libgcc_s")
  endif()
  install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/tiebreak
          PRE_EXCLUDE_REGEXES ${from_the_system})
  # The compiler adds its own folder to the search path, and pip builds in a temporary one.
  install(CODE [[
    set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
    file(RPATH_SET FILE "${prefix}/bin/tiebreak" NEW_RPATH "$ORIGIN/../lib/tiebreak")
    file(RPATH_SET FILE "${prefix}/lib/tiebreak/highway.so" NEW_RPATH "$ORIGIN")
    file(RPATH_REMOVE FILE "${prefix}/lib/tiebreak/libtiebreak_check.so")
  ]])

  # The source, from which the package builds itself for another processor.
  install(FILES CMakeLists.txt DESTINATION share/tiebreak)
  install(DIRECTORY cli cmake core fuzz include library properties reference targets
          DESTINATION share/tiebreak REGEX "_test\\.|__pycache__|/(mutants|score|oss-fuzz|runtimes)$" EXCLUDE)
  install(DIRECTORY python/tiebreak DESTINATION share/tiebreak/python FILES_MATCHING PATTERN *.py)
  foreach(folder IN ITEMS nlohmann CLI)
    file(REAL_PATH "${PROJECT_BINARY_DIR}/headers/${folder}" headers)
    install(DIRECTORY "${headers}" DESTINATION share/tiebreak/bundled)
  endforeach()
endif()

set(CPACK_GENERATOR TGZ)
include(CPack)
