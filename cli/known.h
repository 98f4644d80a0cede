// Applies a known-findings file to a run.
#pragma once

#include "cli/report/report.h"
#include "fuzz/triage/known_findings.h"

namespace tiebreak {

// Replays each entry. Gives those that still fail, and lists in `run` those that pass.
std::vector<Finding> CheckKnown(const std::vector<KnownFinding>& entries, const Path& file,
                                const LoadedTarget& loaded, Run& run);

// The entries that still fail or could not be run, and one for each new finding.
std::vector<KnownFinding> Accepted(std::vector<KnownFinding> entries, const Run& run);

}  // namespace tiebreak
