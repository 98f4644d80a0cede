find_package(CLI11 2.5 REQUIRED)

tiebreak_library(cli
  bench.cc describe.cc inputs.cc known.cc onnx_folders.cc terminal.cc
  report.cc report_html.cc report_json.cc report_junit.cc report_text.cc
  fuzz_command.cc keep_command.cc probe_command.cc profiles_command.cc replay_command.cc
  shrink_command.cc
  USES tiebreak_campaign tiebreak_highway_panel)

add_executable(tiebreak main.cc)
target_link_libraries(tiebreak PRIVATE tiebreak_cli CLI11::CLI11)
target_compile_definitions(tiebreak PRIVATE TIEBREAK_VERSION="${PROJECT_VERSION}")
# An instrumented plug-in reports its coverage to the libFuzzer in here.
target_link_options(tiebreak PRIVATE "LINKER:--export-dynamic-symbol=__sanitizer_cov_*"
                                     "LINKER:--export-dynamic-symbol=__sancov_*")
