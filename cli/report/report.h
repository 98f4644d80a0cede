// All that a command found out, and the forms in which it is written.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/loaded_target.h"
#include "fuzz/campaign/campaign.h"

namespace tiebreak {

// One target's part.
struct Run {
  explicit Run(const LoadedTarget& loaded);

  std::string ReplayCommand(const Finding& finding) const;
  int64_t NewFindings() const;

  std::string target;
  std::string profile;
  std::vector<std::string> members;
  std::vector<std::string> flags;
  Abilities abilities;
  Ops wanted = Ops::All();
  std::optional<uint64_t> seed;
  Results results;
  std::vector<std::string> stale;  // Known findings that no longer fail.
};

struct Report {
  std::vector<Run> runs;
  std::vector<std::string> errors;  // Input that could not be used.

  // 0 clean, 1 findings, 2 unusable input or nothing compared.
  int ExitStatus() const;
};

std::string FindingText(const Run& run, const Finding& finding);
std::string SummaryText(const Run& run);
std::string JsonReport(const Report& report);
std::string JunitReport(const Report& report);
std::string HtmlReport(const Report& report);

// The extension chooses the form. Throws InputError for any other, or a place that cannot be
// written.
void CheckReportPaths(const std::vector<Path>& paths);
void WriteReports(const std::vector<Path>& paths, const Report& report);

}  // namespace tiebreak
