#include "fuzz/diagnosis.h"

#include <algorithm>
#include <utility>

#include "fuzz/shrink/elements.h"
#include "properties/laws.h"

namespace tiebreak {
namespace {

constexpr int kFlakyReplays = 20;
constexpr int kFlakyTries = 4;
// Each try at a hang costs a whole timeout, so shrinking uses a shorter one. Confirm does not.
constexpr double kHangHaste = 32;

// An earlier call of the same shape, which is what most stale state comes from.
Case Primer(Case c, int variant) {
  if (variant == 0) return c;
  for (size_t i = 0; i < c.inputs.size(); ++i) {
    Tensor& input = c.inputs[i];
    const DType dtype = input.dtype();
    const bool data = Info(c.op).operands[i].role == Role::kData;
    const Scalar filler = !data || variant == 1 ? Scalar{dtype, 0}
                          : variant == 2        ? Scalar::Highest(dtype)
                                                : Scalar::Lowest(dtype);
    if (data || variant == 1) input = Mapped(input, dtype, [&](Scalar) { return filler; });
  }
  return c;
}
constexpr int kPrimerVariants = 4;

Finding Describe(Scenario scenario, const Ruling& ruling, const Target& target,
                 const Profile& profile) {
  const Cause cause = Cause::Of(scenario, profile, ruling.fault.kind);
  return {.scenario = std::move(scenario),
          .cause = cause,
          .fault = ruling.fault,
          .actual = ruling.outcome,
          .target = target.name(),
          .types = {cause.dtype}};
}

}  // namespace

Ruling Diagnosis::Run(const Scenario& scenario, bool fresh) {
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
  const Probe probe = [&](const Case& c) -> std::optional<Traits> {
    try {
      Trial trial(c, profile_);
      if (trial.Screen(target_) || trial.judge().malformed() != first.malformed())
        return std::nullopt;
      const Scenario scenario = stage(c);
      const bool alone = scenario.before.empty() && scenario.law.empty() && !fresh;
      for (int i = 0; i < tries; ++i) {
        meter_.Charge(alone ? c.ElementTotal() : 0);
        target_.SetTimeout(timeout_);
        const Ruling ruling = alone ? trial.Run(target_) : Run(scenario, fresh);
        if (ruling.failed() && ruling.fault.kind == kind) return TraitsOf(c, trial.judge());
      }
    } catch (const InputError&) {
      return std::nullopt;  // The candidate is past a limit.
    }
    return std::nullopt;
  };
  Shrinker shrinker(start, TraitsOf(start, first), probe, [&] { return Exhausted(); });
  const bool minimal = shrinker.Run();
  const Scenario shrunk = stage(shrinker.best());
  for (int i = 0; i < tries * tries; ++i) {
    const Ruling ruling = Run(shrunk, fresh);
    if (!ruling.failed() || ruling.fault.kind != kind) continue;
    finding = Describe(shrunk, ruling, target_, profile_);
    finding.minimal = minimal;
    if (tries > 1 || fresh || tick_()) break;
    finding.threshold = DescribeThreshold(shrinker.best(), [&](const Case& shorter) {
      return Run(stage(shorter), false).state == Ruling::State::kPassed;
    });
    break;
  }
  timeout_ = patience;
}

std::optional<Finding> Diagnosis::ShrinkAlone(const Scenario& scenario, double seconds, bool hung) {
  const Scenario alone{.call = scenario.call, .law = scenario.law};
  const double patience = std::exchange(timeout_, timeout_ / (hung ? kHangHaste : 1));
  const Ruling ruling = Run(alone, false);
  timeout_ = patience;
  if (!ruling.failed()) return std::nullopt;
  deadline_ = meter_.Spent() + seconds;
  Finding finding = Describe(alone, ruling, target_, profile_);
  const std::string law = ruling.fault.kind == Kind::kLaw ? scenario.law : "";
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
    const Ruling ruling = Run(finding.scenario, i == 0 || !finding.scenario.before.empty());
    if (!ruling.failed() || ruling.fault.kind != finding.fault.kind) {
      if (i == 0 && finding.scenario.before.empty() && replays < kFlakyReplays) return false;
      continue;
    }
    ++finding.failed_replays;
    finding.fault = ruling.fault;
    finding.actual = ruling.outcome;
  }
  return finding.failed_replays > 0;
}

void Diagnosis::DropEarlierCalls(Finding& finding) {
  std::vector<Case>& before = finding.scenario.before;
  const auto keep_only = [&](const std::vector<Case>& calls) {
    if (Exhausted() || !Run({.call = finding.scenario.call, .before = calls}, true).failed())
      return false;
    before = calls;
    return true;
  };
  for (size_t i = before.size(); i-- > 0 && before.size() > 1;) {
    if (keep_only({before[i]})) return;
  }
  for (size_t i = before.size(); i-- > 0 && before.size() > 1;) {
    std::vector<Case> fewer = before;
    fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(i));
    keep_only(fewer);
  }
}

std::optional<Finding> Diagnosis::ShrinkWithHistory(const Scenario& scenario, double seconds) {
  deadline_ = meter_.Spent() + seconds;
  const Case& call = scenario.call;
  const auto alone = [](const Case& c) { return Scenario{c}; };
  // A fault of chance comes back after a primer too, so a primer counts only if it works each time
  // and the call never fails without it.
  const auto needs = [&](const Scenario& staged) -> std::optional<Finding> {
    Ruling ruling;
    for (int i = 0; i < 2; ++i) {
      ruling = Run(staged, true);
      if (!ruling.failed()) return std::nullopt;
    }
    for (int i = 0; i < 2; ++i) {
      if (Run({call}, true).failed()) return std::nullopt;
    }
    return Describe(staged, ruling, target_, profile_);
  };
  for (int variant = 0; variant < kPrimerVariants; ++variant) {
    const auto primed = [variant](const Case& c) { return Scenario{c, {Primer(c, variant)}}; };
    std::optional<Finding> finding = needs(primed(call));
    if (!finding) continue;
    Shrink(*finding, call, primed, true, 1);
    return finding;
  }
  if (std::optional<Finding> finding =
          scenario.before.empty() ? std::nullopt : needs({call, scenario.before})) {
    DropEarlierCalls(*finding);
    const std::vector<Case> before = finding->scenario.before;
    Shrink(*finding, call, [&](const Case& c) { return Scenario{c, before}; }, true, 1);
    if (const Case last = finding->scenario.call; before.size() == 1) {
      Shrink(*finding, before[0], [&](const Case& c) { return Scenario{last, {c}}; }, true, 1);
    }
    return finding;
  }
  for (int i = 0; i < 10 * kFlakyReplays && (i < 2 || !Exhausted()); ++i) {
    const Ruling ruling = Run({call}, false);
    if (!ruling.failed()) continue;
    Finding finding = Describe({call}, ruling, target_, profile_);
    Shrink(finding, call, alone, false, kFlakyTries);
    Confirm(finding, kFlakyReplays);
    return finding;
  }
  return std::nullopt;
}

std::optional<Finding> FindingIn(const Scenario& scenario, const Panel& panel,
                                 const Profile& profile,
                                 const std::function<void(const Ruling&)>& seen) {
  Trial trial(scenario.call, profile);
  Ruling ruling;
  for (const auto& member : panel) {
    ruling = Replay(scenario, trial, *member, profile);
    if (!ruling.failed()) continue;
    seen(ruling);
    Finding finding = Describe(scenario, ruling, *member, profile);
    CompareMembers(finding, panel, profile);
    return finding;
  }
  seen(ruling);
  return std::nullopt;
}

Scenario BlameOneCall(const Scenario& scenario, Target& target, const Profile& profile) {
  Subject subject(target, profile);
  CheckLaw(FindLaw(scenario.law), subject, scenario.call);
  Scenario blamed{.before = scenario.before};
  blamed.before.push_back(scenario.call);
  for (const Case& call : subject.calls()) {
    blamed.call = call;
    if (Trial(call, profile).Run(target).failed()) return blamed;
    blamed.before.push_back(call);
  }
  return scenario;
}

void CompareMembers(Finding& finding, const Panel& panel, const Profile& profile) {
  for (const auto& member : panel) {
    const bool shown = member->name() == finding.target;
    if (!shown && finding.fault.kind == Kind::kTimeout) continue;  // Each would take as long.
    if (!shown && !finding.scenario.before.empty()) member->Reset();
    const Ruling ruling =
        shown ? Ruling{Ruling::State::kFailed} : Replay(finding.scenario, *member, profile);
    if (ruling.compared())
      (ruling.failed() ? finding.failing : finding.agreeing).push_back(member->name());
  }
  Scenario& scenario = finding.scenario;
  const Judge judge(scenario.call, profile);
  finding.expected = finding.fault.broke == "expected" ? scenario.expected : judge.ModelAnswer();
  if (scenario.expected || scenario.expects_error) return;
  scenario.expected = judge.strict_answer();
  scenario.expects_error = !scenario.expected;
}

}  // namespace tiebreak
