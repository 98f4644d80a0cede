set(sources attempt.cc check.cc fuzzer.cc hosts.cc own_process.cc request.cc seeds.cc stall.cc)
if(PROJECT_IS_TOP_LEVEL)
  # What is installed has its own C++ library and exports only C, so any compiler can link it.
  add_library(tiebreak_check SHARED ${sources})
  target_link_options(tiebreak_check PRIVATE -static-libstdc++
                      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  set_target_properties(tiebreak_check PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/tiebreak" INSTALL_RPATH "")
else()
  add_library(tiebreak_check STATIC ${sources})
endif()
target_link_libraries(tiebreak_check PUBLIC tiebreak_plugin PRIVATE tiebreak_runs)
target_precompile_headers(tiebreak_check REUSE_FROM tiebreak_precompiled)
add_library(tiebreak::check ALIAS tiebreak_check)
