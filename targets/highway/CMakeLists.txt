list(TRANSFORM TIEBREAK_KERNEL_FAMILIES APPEND .cc OUTPUT_VARIABLE kernels)
tiebreak_library(highway
  arithmetic_microkernels.cc column_microkernels.cc index_microkernels.cc real_microkernels.cc
  row_microkernels.cc scan_microkernels.cc select_microkernels.cc sort_microkernels.cc
  microkernels.cc column_plan.cc grid.cc locator.cc pool_geometry.cc reader.cc shared_search.cc
  updater.cc winners.cc kernels.cc ${kernels}
  USES tiebreak_core hwy::hwy)
if(TIEBREAK_PARTS STREQUAL "cross")
  target_compile_options(tiebreak_highway PRIVATE ${TIEBREAK_CROSS_FLAGS})
  target_compile_definitions(tiebreak_highway PRIVATE HWY_HEADER_ONLY HWY_COMPILE_ONLY_STATIC)
  set_target_properties(tiebreak_highway PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
else()
  # What the later AVX-512 sets add goes unused here, and each one would lengthen the build.
  target_compile_definitions(tiebreak_highway PRIVATE HWY_COMPILE_ALL_ATTAINABLE
    "HWY_DISABLED_TARGETS=(HWY_AVX10_2|HWY_AVX3_SPR|HWY_AVX3_ZEN4|HWY_AVX3_DL)")
endif()
if(TIEBREAK_SANITIZE)
  target_compile_options(tiebreak_highway PRIVATE ${TIEBREAK_COVERAGE_FLAG})
endif()

if(TIEBREAK_PARTS MATCHES "all|kernels")
  find_package(Threads REQUIRED)
  tiebreak_library(kernels public_kernels.cc thread_pool.cc
                   USES tiebreak_highway hwy::hwy_contrib Threads::Threads)
  target_compile_features(tiebreak_kernels PUBLIC cxx_std_20)
  set_target_properties(tiebreak_kernels PROPERTIES EXPORT_NAME kernels)
  add_library(tiebreak::kernels ALIAS tiebreak_kernels)
endif()
if(NOT TIEBREAK_PARTS STREQUAL "kernels")
  tiebreak_library(highway_targets targets.cc USES tiebreak_highway tiebreak_targets)
endif()
if(TIEBREAK_PARTS STREQUAL "all")
  tiebreak_library(threaded_highway threaded_target.cc USES tiebreak_kernels tiebreak_targets)
endif()
if(TIEBREAK_PARTS MATCHES "all|cross")
  # With its own C++ library, so that a reproducer built by any compiler can load it.
  add_library(highway_plugin MODULE plugin.cc)
  target_link_libraries(highway_plugin PRIVATE tiebreak_highway)
  target_link_options(highway_plugin PRIVATE -static-libstdc++ LINKER:--exclude-libs=ALL)
  set_target_properties(highway_plugin PROPERTIES
    PREFIX "" OUTPUT_NAME highway CXX_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/tiebreak")
endif()
