// A whole fuzzing run. This process supervises: it keeps the workers going through crashes and
// hangs, and turns their failures into findings.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "fuzz/campaign/settings.h"
#include "fuzz/campaign/tally.h"
#include "fuzz/plan/planner.h"
#include "fuzz/triage/finding.h"

namespace tiebreak {

struct Results {
  Tally tally;
  double seconds = 0;
  std::vector<Finding> findings;
  int64_t untraced = 0;  // Failures that were not shrunk, and so are counted in no finding.
  std::map<Op, PlanReport> plans;
  PlanReport::Share obligations;  // Of all the plans, while the run goes on.
  int64_t slow_calls = 0;         // They timed out, but not when tried again.
  int64_t abandoned_calls = 0;    // Still running, within the timeout, when time ran out.
  bool interrupted = false;
  bool gave_up = false;  // Too few cases could be compared to reach `RunSettings::cases`.
};

struct Campaign {
  TargetFactory open;
  const TargetGroup* group = nullptr;  // Made by `open`, then isolated.
  const Profile* profile = nullptr;
  RunSettings settings;
  Path out;
  std::vector<Finding> known;

  // Called several times a second with the results so far, less the findings. True interrupts.
  std::function<bool(const Results&)> progress = [](const Results&) { return false; };
  std::function<void(const Finding&)> found = [](const Finding&) {};
};

// Throws InputError if the target has none of the operators, or if a declaration cannot be met.
Results RunCampaign(const Campaign& campaign);

}  // namespace tiebreak
