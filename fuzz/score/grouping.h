// Measures whether findings and faults go one to one. docs/score.md gives the method.
#pragma once

#include <vector>

#include "fuzz/campaign/settings.h"
#include "targets/mutants/mutants.h"

namespace tiebreak {

// Prints each mutant or pair that goes wrong, and the totals. False if there are more than 1.1
// findings for each fault, or if more than a tenth of the pairs are taken for one fault.
bool ScoreGrouping(const std::vector<Mutant>& mutants, const RunSettings& settings);

}  // namespace tiebreak
