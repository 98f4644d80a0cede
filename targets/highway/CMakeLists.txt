tiebreak_library(highway
  arithmetic_leaves.cc index_leaves.cc reduce_leaves.cc leaves.cc
  grid.cc locator.cc pool_geometry.cc reader.cc search.cc updater.cc
  gather.cc kernels.cc loss.cc offsets.cc pool.cc reduce.cc scatter.cc
  USES tiebreak_core hwy::hwy)
target_compile_definitions(tiebreak_highway PRIVATE HWY_COMPILE_ALL_ATTAINABLE)
if(TIEBREAK_SANITIZE)
  target_compile_options(tiebreak_highway PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
endif()

tiebreak_library(highway_panel panel.cc USES tiebreak_highway tiebreak_targets)
