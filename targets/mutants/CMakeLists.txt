tiebreak_library(mutants
  indexing.cc memory_and_state.cc mutants.cc ordering.cc pooling_and_losses.cc routing_and_search.cc selection.cc sizes.cc
  USES tiebreak_highway tiebreak_targets)
target_compile_options(tiebreak_mutants PRIVATE ${TIEBREAK_COVERAGE_FLAG})
