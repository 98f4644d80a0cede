add_subdirectory(recipe)

tiebreak_library(trial cause.cc features.cc trial.cc USES tiebreak_laws tiebreak_recipe)

tiebreak_library(shrink
  shrink/attrs.cc shrink/elements.cc shrink/extents.cc shrink/layout.cc shrink/shrinker.cc
  shrink/surgery.cc shrink/types.cc shrink/values.cc
  USES tiebreak_trial)

execute_process(COMMAND "${CMAKE_CXX_COMPILER}" --print-resource-dir
                OUTPUT_VARIABLE resource_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(TIEBREAK_LIBFUZZER
             NAMES clang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR} clang_rt.fuzzer_no_main
             HINTS "${resource_folder}/lib/linux" REQUIRED)
find_package(Threads REQUIRED)
tiebreak_library(campaign
  campaign.cc diagnosis.cc known_findings.cc sweep.cc tally.cc triage.cc worker.cc
  USES tiebreak_shrink tiebreak_outside_targets "${TIEBREAK_LIBFUZZER}" Threads::Threads)
