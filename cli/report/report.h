// All that a command found out, and the forms in which it is written.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/runs/loaded_target.h"
#include "fuzz/campaign/campaign.h"

namespace tiebreak {

// Fewer compared cases than this say little about an operator.
inline constexpr int64_t kFewCases = 100;

// What a run must reach, besides some compared case.
struct Demands {
  Ops each_compared;
  int64_t least_compared = 0;
};

// One target's part.
struct Run {
  explicit Run(const LoadedTarget& loaded);

  std::string ReplayCommand(const Finding& finding) const;
  int64_t NewFindings() const;
  bool HasNewFinding(Op op) const;
  // Why the run cannot pass, apart from its findings: too little was tested.
  std::vector<std::string> Shortfalls() const;
  // What its reader should know, though it fails nothing.
  std::vector<std::string> Warnings() const;
  // Those that were asked for and that the target has, or for a replay those that were run.
  Ops Offered() const;
  // Those that start from an operator that was fuzzed, by name.
  std::vector<std::pair<std::string_view, LawTally>> Laws() const;

  std::string target;
  Profile profile;
  std::vector<std::string> members;
  std::vector<std::string> contracts;  // In words, for each member and operator that has one.
  std::vector<std::string> flags;
  Abilities abilities;
  bool in_test = false;                 // As in LoadedTarget.
  std::optional<RunSettings> settings;  // If it fuzzed.
  Demands demands;
  Results results;
  std::vector<std::string> stale;             // Known findings that no longer fail.
  std::map<std::string, std::string> others;  // As in KnownFaults.
};

struct Report {
  std::vector<Run> runs;
  std::vector<std::string> errors;  // Input that could not be used.

  // 0 clean, 1 findings, 2 unusable input or too little tested.
  int ExitStatus() const;
};

// Expected above actual, for each result. Each line starts with a line break.
std::string ComparisonsText(const Finding& finding);
std::string FindingText(const Run& run, const Finding& finding);
std::string SummaryText(const Run& run);
std::string JsonReport(const Report& report);
std::string JunitReport(const Report& report);
std::string HtmlReport(const Report& report);

// The extension chooses the form. Throws InputError for any other, for a place that cannot be
// written, and for one of the `inputs` or any file but an empty one or a report, which would be
// lost.
void CheckReportPaths(const std::vector<Path>& paths, const std::vector<Path>& inputs);
void WriteReports(const std::vector<Path>& paths, const Report& report);

}  // namespace tiebreak
