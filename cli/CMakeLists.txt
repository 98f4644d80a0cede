tiebreak_library(runs terminal.cc FOLDERS report runs USES tiebreak_campaign)

tiebreak_library(cli named_target.cc onnx_folders.cc FOLDERS commands export
                 USES tiebreak_runs tiebreak_python_targets)
tiebreak_embed(tiebreak_cli ReproducerFiles "${PROJECT_SOURCE_DIR}/include/tiebreak/plugin.h"
               "${CMAKE_CURRENT_SOURCE_DIR}/export/host.cc.in")
if(TARGET tiebreak_highway)
  target_link_libraries(tiebreak_cli PUBLIC tiebreak_highway_targets tiebreak_threaded_highway)
else()
  target_sources(tiebreak_cli PRIVATE ../targets/highway/absent.cc)
endif()

tiebreak_program(tiebreak main.cc USES tiebreak_cli tiebreak_engine)
add_executable(tiebreak::command ALIAS tiebreak)
target_compile_definitions(tiebreak PRIVATE TIEBREAK_VERSION="${PROJECT_VERSION}")
set_target_properties(tiebreak PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/tiebreak")
if(TIEBREAK_LIBFUZZER)
  # An instrumented plug-in reports its coverage to the libFuzzer in here.
  set_target_properties(tiebreak PROPERTIES TIEBREAK_GUIDED ON)
  target_link_options(tiebreak PRIVATE "LINKER:--export-dynamic-symbol=__sanitizer_cov_*"
                                       "LINKER:--export-dynamic-symbol=__sancov_*")
endif()
# Another project needs the command, and so CLI11, only once it calls tiebreak_add_fuzzer.
if(PROJECT_IS_TOP_LEVEL OR TIEBREAK_PARTS STREQUAL "all")
  tiebreak_require_cli11()
endif()
if(TARGET highway_plugin AND NOT TIEBREAK_SANITIZE)
  add_dependencies(tiebreak highway_plugin)
endif()
