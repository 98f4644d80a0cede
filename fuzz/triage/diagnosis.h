// Turns one failure into a finding: confirms it, finds out whether it needs earlier calls, and
// shrinks it.
#pragma once

#include <functional>
#include <optional>

#include "fuzz/campaign/meter.h"
#include "fuzz/shrink/shrinker.h"
#include "fuzz/triage/finding.h"
#include "fuzz/trial.h"

namespace tiebreak {

class Diagnosis {
 public:
  // `target` must be in a process of its own. `tick` is called between calls, and says whether to
  // hurry to an end.
  Diagnosis(Target& target, const Profile& profile, double timeout, Meter& meter,
            std::function<bool()> tick)
      : target_(target),
        profile_(profile),
        timeout_(timeout),
        meter_(meter),
        tick_(std::move(tick)) {}

  // The quick way, which does not restart the target. Nothing, unless the call fails by itself.
  // `hung` says that it has just run past the whole timeout, which need not be sat out again.
  std::optional<Finding> ShrinkAlone(const Scenario& scenario, double seconds, bool hung = false);
  // Replays it in a fresh process, and records how that went. False if it never fails there.
  bool Confirm(Finding& finding, int replays = 3);
  // For a failure that ShrinkAlone or Confirm did not bring back: tries it after earlier calls,
  // then over and over. Nothing, if it does not fail again.
  std::optional<Finding> ShrinkWithHistory(const Scenario& scenario, double seconds);

 private:
  static constexpr int kFlakyReplays = 20;

  Verdict Run(const Scenario& scenario, bool fresh);
  // Shrinks the call that `stage` turns into a scenario.
  void Shrink(Finding& finding, const Case& start,
              const std::function<Scenario(const Case&)>& stage, bool fresh, int tries);
  void DropEarlierCalls(Finding& finding);
  bool Exhausted() { return tick_() || meter_.Spent() > deadline_; }

  Target& target_;
  const Profile& profile_;
  double timeout_;
  Meter& meter_;
  std::function<bool()> tick_;
  double deadline_ = 0;
};

}  // namespace tiebreak
