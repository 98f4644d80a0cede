# The tests of `./run test`, for CTest. A file named *_test.cc or *_test.py, or a case in corpus/, is
# found by name.
enable_testing()
FetchContent_GetProperties(Catch2)
list(APPEND CMAKE_MODULE_PATH "${Catch2_DIR}" "${catch2_SOURCE_DIR}/extras")
include(Catch)

set(folders bench cli compatibility core fuzz library properties reference targets)
list(TRANSFORM folders APPEND "/*_test.cc" OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
add_library(tiebreak_test_cases OBJECT ${sources} properties/testing/generators.cc)
target_precompile_headers(tiebreak_test_cases REUSE_FROM tiebreak_precompiled)
# GCC takes a scoped enumerator for a shadow of a constant.
target_compile_options(tiebreak_test_cases PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-shadow>)
set_source_files_properties(fuzz/generate/recipe_test.cc PROPERTIES
  COMPILE_DEFINITIONS "TIEBREAK_CORPUS=\"${PROJECT_SOURCE_DIR}/corpus\"")
target_link_libraries(tiebreak_test_cases PUBLIC
  tiebreak_campaign tiebreak_family_fuzzer tiebreak_kernels tiebreak_mutants tiebreak_check tiebreak_python_targets
  Catch2::Catch2WithMain rapidcheck)
tiebreak_program(tests USES tiebreak_test_cases tiebreak_engine)
set_target_properties(tests PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/tiebreak")
catch_discover_tests(tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit)

file(GLOB_RECURSE cases CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" corpus/*.json)
foreach(path IN LISTS cases)
  add_test(NAME "${path}" COMMAND tiebreak replay --target reference "${PROJECT_SOURCE_DIR}/${path}")
endforeach()
# The other seeds reach the kernels through their families' fuzzers.
add_test(NAME "highway passes the corpus" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/corpus"
         COMMAND tiebreak replay regressions findings seeds/judge)
foreach(family IN LISTS TIEBREAK_KERNEL_FAMILIES ITEMS judge)
  add_test(NAME ${family}_fuzzer COMMAND ${family}_fuzzer "${PROJECT_SOURCE_DIR}/corpus/seeds/${family}")
endforeach()
add_test(NAME parser_fuzzer WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" COMMAND parser_fuzzer
         corpus/regressions reference/profiles compatibility/format_1 fuzz/oss-fuzz/npy_seeds)

add_test(NAME "highway has no findings" COMMAND tiebreak fuzz --seed 1 --cases 6000)
add_test(NAME "threads change no answer"
         COMMAND tiebreak fuzz --target highway:threads --seed 1 --cases 10000 --max-elements 20000)
# Long tests start first, so that no core is left idle at the end.
set_tests_properties("highway has no findings" PROPERTIES COST 100)

# The Python tests start the command and the compilers themselves, so they cannot use an emulator.
if(CMAKE_CROSSCOMPILING)
  return()
endif()
find_package(Python3 3.10 REQUIRED)
list(TRANSFORM folders APPEND "/*_test.py" OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${patterns}
     docs/*_test.py python/*_test.py tools/*_test.py)
list(FILTER scripts EXCLUDE REGEX /runtimes/)  # They install large packages.
foreach(path IN LISTS scripts)
  add_test(NAME "${path}" COMMAND Python3::Interpreter -B -m pytest -q "${path}"
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties("${path}" PROPERTIES COST 50 ENVIRONMENT "TIEBREAK_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
