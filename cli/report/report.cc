#include "cli/report/report.h"

#include <algorithm>
#include <array>

#include "cli/terminal.h"
#include "core/files/json.h"

namespace tiebreak {
namespace {

constexpr size_t kHeadBytes = 512;

auto WriterFor(const Path& path) {
  static constexpr auto kExtensions = std::to_array<std::string_view>({".json", ".xml", ".html"});
  static constexpr std::array kWriters{JsonReport, JunitReport, HtmlReport};
  return kWriters[Choose(path.extension().string(), kExtensions, "report extension")];
}

// By what every release has put in one.
bool IsEmptyOrReport(const Path& path) {
  try {
    const std::string text = ReadFile(path, kMaxJsonBytes);
    if (text.empty()) return true;
    if (path.extension() == ".json") {
      const Json json = ParseJson(text);
      return std::ranges::all_of(std::array{"cases", "seconds", "findings", "known", "targets"},
                                 [&](const char* key) { return json.contains(key); });
    }
    return text.find(path.extension() == ".xml" ? "<testsuites name=\"tiebreak\""
                                                : "<title>tiebreak report</title>") < kHeadBytes;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

Run::Run(const LoadedTarget& loaded)
    : target(loaded.name),
      profile(loaded.profile),
      flags(loaded.flags),
      abilities(loaded.abilities()),
      in_test(loaded.in_test) {
  for (const auto& member : loaded.group) {
    members.push_back(member->name());
    const std::string variant = member->abilities().variant.value_or("");
    for (const Op op : abilities.ops) {
      const auto [alignment, read_past] = member->abilities()[op].memory;
      const std::string kernel = Cat(variant, variant.empty() ? "" : " ", op);
      if (alignment > 1) contracts.push_back(Cat(kernel, " is aligned to ", alignment));
      if (read_past > 0) contracts.push_back(Cat(kernel, " may read ", read_past, " past the end"));
    }
  }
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
    RequireInput(
        !std::filesystem::exists(std::filesystem::symlink_status(path)) || IsEmptyOrReport(path),
        path.string(), ": it exists already, and is no report of tiebreak's");
  }
}

void WriteReports(const std::vector<Path>& paths, const Report& report) {
  for (const Path& path : paths) WriteFile(path, WriterFor(path)(report));
}

}  // namespace tiebreak
