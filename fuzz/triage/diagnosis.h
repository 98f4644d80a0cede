// Turns one failure into a finding: confirms it, finds out whether it needs earlier calls, shrinks
// it, and surveys the lengths at which it shows.
#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "fuzz/campaign/meter.h"
#include "fuzz/triage/finding.h"
#include "fuzz/trial.h"

namespace tiebreak {

struct Budget {
  double timeout = 0;  // For a small case.
  int64_t max_elements = INT64_MAX;
  Meter* meter = nullptr;
  // Asked between calls: how long they may go on at all. Shrinking stops a little before that.
  std::function<double()> seconds_left = [] { return HUGE_VAL; };
};

// An error of a loss that is this many times its bound needs no second look.
inline constexpr double kPlainExcess = 100;

class Diagnosis {
 public:
  // `target` must be in a process of its own. Shrinking does not stray into the lengths of the
  // `others`, which are faults already found.
  Diagnosis(Target& target, const Profile& profile, Budget budget, std::vector<Cause> others = {})
      : target_(target),
        profile_(profile),
        budget_(std::move(budget)),
        others_(std::move(others)) {}

  // The quick way, which does not restart the target. Nothing, unless the call fails by itself.
  // `hung` says that it has just run past the whole timeout, which need not be sat out again.
  std::optional<Finding> ShrinkAlone(const Scenario& scenario, double seconds, bool hung = false);
  // The slow way, for a target with state: each try has a fresh process.
  std::optional<Finding> ShrinkAfresh(const Case& call, double seconds);
  // Trades special values for plainer ones that draw the same wrong answer, and shrinks on. So the
  // forms of one wrong comparison end as one case. False if there are none.
  bool Normalise(Finding& finding);
  // Replays it in a fresh process, and records how that went. False if it never fails there.
  bool Confirm(Finding& finding, int replays = 3);
  // For a failure that ShrinkAlone or Confirm did not bring back: tries it after earlier calls,
  // then over and over. Nothing, if it does not fail again.
  std::optional<Finding> ShrinkWithHistory(const Scenario& scenario, double seconds);
  // Whether the call times out in that many tries.
  bool HangsAgain(const Case& call, int64_t tries, double seconds);
  // Fills in the lengths at which it fails.
  void Survey(Finding& finding, double seconds);

  // Once the time is up, nothing is run or judged.
  Verdict Run(const Scenario& scenario, bool fresh = false);
  // How much of the timeout the last call took.
  double last_share() const { return last_share_; }
  // Whether no time is left for any call.
  bool OutOfTime() const { return budget_.seconds_left() <= 0; }

 private:
  static constexpr int kFlakyReplays = 20;
  using Stage = std::function<Scenario(const Case&)>;

  // The same with a trial of its call, and `haste` times less patience.
  Verdict Run(const Scenario& scenario, Trial& trial, bool fresh, double haste);
  // Shrinks the call that `stage` turns into a scenario.
  // No step may lose a trait that is `held`.
  void Shrink(Finding& finding, const Case& start, const Stage& stage, bool fresh, int tries,
              Traits held = {});
  double HasteFor(Kind kind) const { return kind == Kind::kTimeout ? hang_haste_ : 1; }
  bool Strays(const Cause& from, const Cause& to) const;
  std::optional<Case> PlainerForm(const Finding& finding);
  void DropEarlierCalls(Finding& finding);
  void Allow(double seconds);
  bool Exhausted() const;

  Target& target_;
  const Profile& profile_;
  Budget budget_;
  std::vector<Cause> others_;
  double deadline_ = 0;  // On the meter.
  double latest_ = 0;    // On the clock.
  double last_share_ = 0;
  // Each try at a hang costs a timeout, so shrinking divides the timeout by this. A new worker's
  // first answer may then pass for a hang, so the haste falls whenever Confirm gets an answer.
  double hang_haste_ = 32;
};

}  // namespace tiebreak
