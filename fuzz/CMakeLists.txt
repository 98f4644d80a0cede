tiebreak_library(shrink FOLDERS shrink USES tiebreak_reference tiebreak_targets)
tiebreak_library(generate FOLDERS generate generate/common USES tiebreak_shrink)
tiebreak_library(trial trial.cc campaign/sweep.cc campaign/workloads.cc entry_points/engines.cc
                 FOLDERS plan USES tiebreak_laws tiebreak_generate tiebreak_files)

if(TIEBREAK_PARTS MATCHES "all|check")
  find_package(Threads REQUIRED)
  tiebreak_library(campaign
    campaign/blind_engine.cc campaign/budget.cc campaign/campaign.cc campaign/law_picker.cc
    campaign/meter.cc campaign/runner.cc campaign/tally.cc campaign/worker.cc
    FOLDERS triage USES tiebreak_trial tiebreak_outside_targets Threads::Threads)
  # A program that links this has its own engine, so the linker leaves the blind one in the archive.
  add_library(tiebreak_engine INTERFACE)
  if(TIEBREAK_LIBFUZZER)
    target_sources(tiebreak_engine INTERFACE campaign/libfuzzer_engine.cc)
    target_link_libraries(tiebreak_engine INTERFACE "${TIEBREAK_LIBFUZZER}")
  endif()
endif()
if(TIEBREAK_PARTS STREQUAL "check")
  return()
endif()

tiebreak_library(family_fuzzer entry_points/family_fuzzer.cc
                 USES tiebreak_trial tiebreak_highway_targets)
# Needs no second process, so it also runs on a bare emulator and for coverage.
tiebreak_program(check entry_points/check_main.cc USES tiebreak_family_fuzzer)
if(TIEBREAK_PARTS STREQUAL "cross")
  return()
endif()

separate_arguments(engine UNIX_COMMAND "${TIEBREAK_ENGINE}")
if(NOT engine)
  tiebreak_library(replay_main entry_points/replay_main.cc USES tiebreak_trial)
  set(engine tiebreak_replay_main)
endif()
tiebreak_program(parser_fuzzer entry_points/parser.cc USES tiebreak_trial ${engine})
tiebreak_program(judge_fuzzer entry_points/judge.cc USES tiebreak_trial ${engine})
add_custom_target(fuzzers DEPENDS judge_fuzzer parser_fuzzer)
foreach(family IN LISTS TIEBREAK_KERNEL_FAMILIES)
  tiebreak_program(${family}_fuzzer entry_points/family.cc USES tiebreak_family_fuzzer ${engine})
  target_compile_definitions(${family}_fuzzer PRIVATE TIEBREAK_FAMILY="${family}")
  add_dependencies(fuzzers ${family}_fuzzer)
  if(NOT family STREQUAL "reduce")  # Or clang-tidy would check their one source for each.
    set_target_properties(${family}_fuzzer PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endforeach()
if(NOT TIEBREAK_PARTS STREQUAL "all" OR NOT TIEBREAK_LIBFUZZER)
  return()
endif()

tiebreak_library(score_methods score/grouping.cc score/methods.cc
                 USES tiebreak_campaign tiebreak_python_targets tiebreak_mutants)
tiebreak_program(score score/main.cc USES tiebreak_score_methods tiebreak_engine tiebreak_cli11)
add_library(score_bridge MODULE EXCLUDE_FROM_ALL score/bridge.cc)
target_link_libraries(score_bridge PRIVATE tiebreak_mutants tiebreak_files)
add_dependencies(score score_bridge)
target_compile_definitions(score PRIVATE TIEBREAK_BRIDGE_LIBRARY="$<TARGET_FILE:score_bridge>"
  TIEBREAK_BRIDGE_ADAPTER="${CMAKE_CURRENT_SOURCE_DIR}/score/bridge_adapter.py")
