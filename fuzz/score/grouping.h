// Measures whether findings and faults go one to one. docs/scores.md gives the method.
#pragma once

#include <vector>

#include "fuzz/campaign/settings.h"
#include "targets/mutants/mutants.h"

namespace tiebreak {

struct GroupingSettings {
  RunSettings run;
  int other_seeds = 5;
  int pairs = 100;
};

// Prints each mutant or pair that goes wrong, and the totals. False if an accepted fault raises an
// alarm or hides another, if there are more than 1.05 findings for each fault, or if more than 2%
// of the pairs are taken for one fault.
bool ScoreGrouping(const std::vector<Mutant>& mutants, const GroupingSettings& settings);

}  // namespace tiebreak
