// How much of a run one job has left.
#pragma once

#include "fuzz/campaign/settings.h"
#include "fuzz/campaign/worker.h"

namespace tiebreak {

class RunBudget {
 public:
  RunBudget(const RunSettings& settings, const Scope& scope, int job, const WorkerState& state);

  // From 0 to 1; always 0 for a run without bounds.
  double Progress() const;
  // From 0 to 1: how near a run without a clock is to giving up on its count of cases.
  double Futility() const;
  // Whether an operator has had too few calls to go on to any but small ones.
  bool NeedsSmallCases(Op op) const;
  // The modelled seconds that an operator's plan, or its sweep, may yet spend on one step.
  double ForPlan(Op op) const;
  double ForSweep(Op op) const;

 private:
  double Slowness(Op op) const;

  const RunSettings& settings_;
  const Scope& scope_;
  int operators_;
  bool interpreted_;
  int64_t case_limit_;
  const WorkerState& state_;
};

}  // namespace tiebreak
