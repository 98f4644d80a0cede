tiebreak_library(mutants FOLDERS . USES tiebreak_highway tiebreak_targets)
if(TIEBREAK_LIBFUZZER)
  target_compile_options(tiebreak_mutants PRIVATE ${TIEBREAK_COVERAGE_FLAG})
endif()
