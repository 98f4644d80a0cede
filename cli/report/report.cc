#include "cli/report/report.h"

#include <algorithm>
#include <array>

#include "cli/terminal.h"

namespace tiebreak {
namespace {

auto WriterFor(const Path& path) {
  static constexpr auto kExtensions = std::to_array<std::string_view>({".json", ".xml", ".html"});
  static constexpr std::array kWriters{JsonReport, JunitReport, HtmlReport};
  return kWriters[Choose(path.extension().string(), kExtensions, "report extension")];
}

}  // namespace

Run::Run(const LoadedTarget& loaded)
    : target(loaded.name),
      profile(loaded.profile),
      flags(loaded.flags),
      abilities(loaded.abilities()),
      in_test(loaded.in_test) {
  for (const auto& member : loaded.group) members.push_back(member->name());
}

std::string Run::ReplayCommand(const Finding& finding) const {
  std::vector<std::string> arguments{"replay"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  const std::string file = (finding.recording.empty() ? finding.file : finding.recording).string();
  arguments.push_back(file.starts_with('-') ? "./" + file : file);
  return CommandLine(arguments);
}

int64_t Run::NewFindings() const {
  return std::ranges::count(results.findings, false, &Finding::known);
}

int Report::ExitStatus() const {
  const auto short_of = [](const Run& run) { return !run.Shortfalls().empty(); };
  if (!errors.empty() || std::ranges::any_of(runs, short_of)) return 2;
  return std::ranges::any_of(runs, &Run::NewFindings) ? 1 : 0;
}

void CheckReportPaths(const std::vector<Path>& paths, const std::vector<Path>& inputs) {
  for (const Path& path : paths) {
    WriterFor(path);
    RequireWritable(path);
    RequireNoInput(path, inputs);
  }
}

void WriteReports(const std::vector<Path>& paths, const Report& report) {
  for (const Path& path : paths) WriteFile(path, WriterFor(path)(report));
}

}  // namespace tiebreak
