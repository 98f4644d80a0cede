// Turns one failure into a finding: confirms it, finds out whether it needs earlier calls, and
// shrinks it.
#pragma once

#include <functional>
#include <optional>

#include "fuzz/finding.h"
#include "fuzz/meter.h"
#include "fuzz/shrink/shrinker.h"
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
  Ruling Run(const Scenario& scenario, bool fresh);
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

// Replays a scenario on each member, and gives it as a finding if any fails. `seen` gets the ruling
// on that member, or else on the last.
std::optional<Finding> FindingIn(const Scenario& scenario, const Panel& panel,
                                 const Profile& profile,
                                 const std::function<void(const Ruling&)>& seen);

// A broken law as the one call of it that the judge faults, if there is one.
Scenario BlameOneCall(const Scenario& scenario, Target& target, const Profile& profile);

// Fills in which members fail on the finding's case, and the answer that the case file expects.
void CompareMembers(Finding& finding, const Panel& panel, const Profile& profile);

}  // namespace tiebreak
