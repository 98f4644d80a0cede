// What a run's plans met and did not, in words.
#pragma once

#include <string>
#include <vector>

#include "cli/report/report.h"

namespace tiebreak {

// For the summary: what was compared, and what the kernel or the limit on elements kept out.
std::vector<std::string> CoverageNotes(const Run& run);
// A sentence for each operator that has obligations left and no new finding.
std::vector<std::string> ObligationsLeft(const Run& run);
std::vector<std::string> ShapesLeft(const Run& run);
std::vector<std::string> DeclaredPastLimit(const Run& run);
// The calls that ran out of memory or that a test skipped, and what went untested with them.
std::vector<std::string> Skipped(const Run& run);

}  // namespace tiebreak
