#include "fuzz/triage/diagnosis.h"

#include "fuzz/generate/families.h"
#include "fuzz/triage/replay.h"

#include <algorithm>
#include <utility>

namespace tiebreak {
namespace {

// Each try at a hang costs a whole timeout, so shrinking uses a shorter one. Confirm does not.
constexpr double kHangHaste = 32;

}  // namespace

Verdict Diagnosis::Run(const Scenario& scenario, bool fresh) {
  if (fresh) {
    target_.Reset();
    meter_.ChargeRestart();
  }
  meter_.Charge(scenario.call.ElementTotal());
  target_.SetTimeout(timeout_);
  return Replay(scenario, target_, profile_);
}

void Diagnosis::Shrink(Finding& finding, const Case& start,
                       const std::function<Scenario(const Case&)>& stage, bool fresh, int tries) {
  const Kind kind = finding.fault.kind;
  const Judge first(start, profile_);
  const double patience = timeout_;
  if (kind == Kind::kTimeout) timeout_ /= kHangHaste;
  const Predicate fails = [&](const Case& c) -> std::optional<Traits> {
    try {
      Trial trial(c, profile_);
      if (trial.Screen(target_) || trial.judge().malformed() != first.malformed())
        return std::nullopt;
      const Scenario scenario = stage(c);
      const bool alone = scenario.before.empty() && scenario.law.empty() && !fresh;
      for (int i = 0; i < tries; ++i) {
        meter_.Charge(alone ? c.ElementTotal() : 0);
        target_.SetTimeout(timeout_);
        const Verdict verdict = alone ? trial.Run(target_) : Run(scenario, fresh);
        if (verdict.failed() && verdict.fault.kind == kind) return TraitsOf(c, trial.judge());
      }
    } catch (const InputError&) {
      return std::nullopt;  // The candidate is past a limit.
    }
    return std::nullopt;
  };
  Shrinker shrinker(start, TraitsOf(start, first), GeneratorOf(start.op), fails,
                    [&] { return Exhausted(); });
  const bool minimal = shrinker.Run();
  const Scenario shrunk = stage(shrinker.best());
  for (int i = 0; i < tries * tries; ++i) {
    const Verdict verdict = Run(shrunk, fresh);
    if (!verdict.failed() || verdict.fault.kind != kind) continue;
    finding = FindingOf(shrunk, verdict, target_, profile_);
    finding.minimal = minimal;
    if (tries > 1 || fresh || tick_()) break;
    finding.threshold =
        DescribeThreshold(shrinker.best(), shrinker.family(), [&](const Case& shorter) {
          return Run(stage(shorter), false).state == Verdict::State::kPassed;
        });
    break;
  }
  timeout_ = patience;
}

std::optional<Finding> Diagnosis::ShrinkAlone(const Scenario& scenario, double seconds, bool hung) {
  const Scenario alone{.call = scenario.call, .law = scenario.law};
  const double patience = std::exchange(timeout_, timeout_ / (hung ? kHangHaste : 1));
  const Verdict verdict = Run(alone, false);
  timeout_ = patience;
  if (!verdict.failed()) return std::nullopt;
  deadline_ = meter_.Spent() + seconds;
  Finding finding = FindingOf(alone, verdict, target_, profile_);
  const std::string law = verdict.fault.kind == Kind::kLaw ? scenario.law : "";
  Shrink(
      finding, alone.call, [&](const Case& c) { return Scenario{.call = c, .law = law}; }, false,
      1);
  return finding;
}

bool Diagnosis::Confirm(Finding& finding, int replays) {
  const bool hang = finding.fault.kind == Kind::kTimeout;
  finding.replays = hang ? 1 : replays;
  finding.failed_replays = 0;
  for (int i = 0; i < finding.replays; ++i) {
    // A restart is slow, so it is spent on the first replay and on those that depend on state.
    const Verdict verdict = Run(finding.scenario, i == 0 || !finding.scenario.before.empty());
    if (!verdict.failed() || verdict.fault.kind != finding.fault.kind) {
      if (i == 0 && finding.scenario.before.empty() && replays < kFlakyReplays) return false;
      continue;
    }
    ++finding.failed_replays;
    finding.fault = verdict.fault;
    finding.actual = verdict.outcome;
  }
  return finding.failed_replays > 0;
}

}  // namespace tiebreak
