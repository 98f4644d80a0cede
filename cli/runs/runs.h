// Fuzzing a loaded target, for the command and for tiebreak::Check alike.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/report/report.h"
#include "cli/runs/loaded_target.h"
#include "fuzz/campaign/settings.h"
#include "fuzz/triage/known_faults.h"

namespace tiebreak {

struct OutputFlags {
  Path out = "tiebreak-out";
  std::vector<Path> reports;
  Path known;
  std::string kernel;   // Its name in that file, if not the target's.
  bool accept = false;  // Update that file, which may be missing.
};

// The entries of the known-findings file that are for one of the parts, checked on it.
KnownFaults LoadKnown(const LoadedTarget& part, const Parts& parts, const OutputFlags& output);

// Prints what it finds, and adds a run to the report for each part. The parts share any bound on
// time or cases. A test, whose own output is captured, shows its progress on `terminal`.
void FuzzParts(const Parts& parts, const RunSettings& settings, Demands demands,
               const OutputFlags& output, std::optional<int> terminal, Report& report);

}  // namespace tiebreak
