#include "fuzz/triage/diagnosis.h"

#include <algorithm>
#include <utility>

#include "fuzz/generate/families.h"
#include "fuzz/shrink/shrinker.h"
#include "fuzz/triage/replay.h"
#include "targets/host/clock.h"

namespace tiebreak {
namespace {

// Kept back from shrinking, for a last check of the case.
constexpr double kLastCheckSeconds = 2;

// A modelled meter does not see a restart that opens a device, so the clock bounds the work too.
constexpr double kMostSlowness = 12;

// Over its elements: to make it, to judge it and to find its traits.
constexpr int64_t kPassesPerCandidate = 3;

}  // namespace

void Diagnosis::Allow(double seconds) {
  deadline_ = budget_.meter->Spent() + seconds;
  latest_ = Now() + kMostSlowness * seconds;
}

bool Diagnosis::Exhausted() const {
  return budget_.seconds_left() < kLastCheckSeconds || budget_.meter->Spent() > deadline_ ||
         Now() > latest_;
}

Verdict Diagnosis::Run(const Scenario& scenario, bool fresh) {
  Trial trial(scenario.call, profile_);
  return Run(scenario, trial, fresh, 1);
}

Verdict Diagnosis::Run(const Scenario& scenario, Trial& trial, bool fresh, double haste) {
  Verdict not_run{.state = Verdict::State::kUnsupported,
                  .outcome = Outcome::Unsupported("time ran out")};
  const double left = budget_.seconds_left();
  if (left <= 0) return not_run;
  if (fresh) {
    target_.Reset();
    budget_.meter->ChargeRestart();
  }
  const int64_t elements = scenario.call.ElementTotal();
  budget_.meter->Charge(elements);
  const double wanted = budget_.timeout / haste;
  const double timeout = std::min(wanted, left / TimeLimit(1, elements));
  target_.SetTimeout({timeout, haste > 1 ? 0 : left});
  target_.WarmUp();
  const double start = Now();
  Verdict verdict = Replay(scenario, trial, target_, profile_);
  last_share_ = (Now() - start) / TimeLimit(budget_.timeout, elements);
  target_.SetTimeout({budget_.timeout});
  if (verdict.outcome.status >= Status::kMemoryFault) budget_.meter->ChargeRestart();
  return timeout < wanted && verdict.outcome.status == Status::kTimedOut ? not_run : verdict;
}

// Whether a step jumps to the lengths of another fault from one at which that does not show.
bool Diagnosis::Strays(const Cause& from, const Cause& to) const {
  return std::ranges::any_of(others_, [&](const Cause& other) {
    return other.lengths.HasGaps() && other.Covers(to) && !other.FailsAtLengthOf(from);
  });
}

void Diagnosis::Shrink(Finding& finding, const Case& start, const Stage& stage, bool fresh,
                       int tries, Traits held) {
  const Judge first(start, profile_);
  Cause best = Cause::Of(start, first, finding.cause.symptom);
  Case best_call = start;
  double excess = std::min(finding.fault.excess, kPlainExcess);
  const double haste = HasteFor(best.kind());
  const auto holds = [&](const Case& c, const Verdict& verdict) {
    if (!verdict.failed() || verdict.fault.excess < excess) return false;
    const Symptom symptom = Symptom::Of(verdict);
    const bool renamed = symptom.MayBeRenamed(best.symptom) && SameShapes(c, best_call);
    // By chance or by an earlier call, a target is wrong in any way.
    return symptom.Matches(best.symptom) || renamed ||
           ((fresh || tries > 1) && symptom.kind == best.kind());
  };
  const Predicate fails = [&](const Case& c, Traits allowed) -> std::optional<Traits> {
    try {
      budget_.meter->Charge(kPassesPerCandidate * c.ElementTotal());
      Trial trial(c, profile_);
      if (trial.Screen(target_) || trial.judge().malformed() != first.malformed()) return {};
      const Traits traits = TraitsOf(c, trial.judge());
      if (!allowed.HasAll(traits) || !traits.HasAll(held)) return {};
      if (Strays(best, Cause::Of(c, trial.judge(), traits, best.symptom))) return {};
      const Scenario scenario = stage(c);
      // The call that is shrunk may be an earlier one.
      Trial last(scenario.call, profile_);
      for (int i = 0; i < tries; ++i) {
        const Verdict verdict = Run(scenario, scenario.before.empty() ? trial : last, fresh, haste);
        if (!holds(c, verdict)) continue;
        best = Cause::Of(c, trial.judge(), traits, Symptom::Of(verdict));
        best_call = c;
        excess = std::min(verdict.fault.excess, kPlainExcess);
        finding = FindingOf(scenario, verdict, target_, best);
        return traits;
      }
    } catch (const InputError&) {
      return {};  // The candidate is past a limit.
    }
    return {};
  };
  Shrinker shrinker(
      start, TraitsOf(start, first), GeneratorOf(start.op), fails, [&] { return Exhausted(); },
      target_.abilities()[start.op]);
  const bool minimal = shrinker.Run();
  finding.minimal = minimal;
  if (!finding.scenario.before.empty())
    finding.cause = Cause::Of(finding.scenario, profile_, best.symptom);
}

std::optional<Finding> Diagnosis::ShrinkAlone(const Scenario& scenario, double seconds, bool hung) {
  const Scenario alone{.call = scenario.call, .law = scenario.law};
  Trial trial(alone.call, profile_);
  const Verdict verdict = Run(alone, trial, false, hung ? hang_haste_ : 1);
  if (!verdict.failed()) return std::nullopt;
  Allow(seconds);
  Finding finding = FindingOf(alone, verdict, target_,
                              Cause::Of(alone.call, trial.judge(), Symptom::Of(verdict)));
  const std::string law = verdict.fault.kind == Kind::kLaw ? scenario.law : "";
  Shrink(
      finding, alone.call, [&](const Case& c) { return Scenario{.call = c, .law = law}; }, false,
      1);
  return finding;
}

bool Diagnosis::Normalise(Finding& finding) {
  constexpr int kMostRounds = 4;
  int rounds = 0;
  for (; rounds < kMostRounds && finding.minimal && !finding.unsteady() &&
         finding.scenario.law.empty();
       ++rounds) {
    const std::optional<Case> plainer = PlainerForm(finding);
    const Verdict verdict = plainer ? Run({*plainer}) : Verdict::Passed();
    if (!verdict.failed()) break;
    std::vector<Cause> forms = std::move(finding.other_forms);
    forms.push_back(finding.cause);
    finding = FindingOf({*plainer}, verdict, target_,
                        Cause::Of({*plainer}, profile_, Symptom::Of(verdict)));
    const Traits held = verdict.outcome.message == kGuardHit ? Traits{Trait::kPageEnd} : Traits{};
    Shrink(finding, *plainer, [](const Case& c) { return Scenario{c}; }, false, 1, held);
    finding.other_forms = std::move(forms);
  }
  return rounds > 0;
}

bool Diagnosis::Confirm(Finding& finding, int replays) {
  const bool hang = finding.fault.kind == Kind::kTimeout;
  finding.replays = hang ? 1 : replays;
  finding.failed_replays = 0;
  for (int i = 0; i < finding.replays; ++i) {
    // A restart is slow, so it is spent on the first replay and on those that depend on state.
    const Verdict verdict = Run(finding.scenario, i == 0 || !finding.scenario.before.empty());
    if (!verdict.judged() && OutOfTime()) {
      finding.replays = finding.failed_replays = 1;  // It has failed each time that it ran ...
      return !hang;  // ... but a shrunk hang has only been given part of the timeout.
    }
    if (!verdict.failed() || verdict.fault.kind != finding.fault.kind) {
      if (hang) hang_haste_ = std::max(1.0, hang_haste_ / 4);
      if (i == 0 && finding.scenario.before.empty() && replays < kFlakyReplays) return false;
      continue;
    }
    ++finding.failed_replays;
    finding.fault = verdict.fault;
    finding.actual = verdict.outcome;
  }
  return finding.failed_replays > 0;
}

void Diagnosis::Survey(Finding& finding, double seconds) {
  if (finding.unsteady() || !finding.minimal || std::exchange(finding.surveyed, true)) return;
  Allow(seconds);
  const int64_t most = std::min(budget_.max_elements, target_.abilities().max_elements);
  const auto fails = [&](const Case& c) -> std::optional<bool> {
    if (std::ranges::any_of(c.inputs, [&](const Tensor& input) { return input.size() > most; }))
      return {};
    try {
      Trial trial(c, profile_);
      const bool valid = !finding.cause.traits.Has(Trait::kOutOfRange);
      if (trial.judge().malformed() || trial.judge().strict_error().empty() != valid) return {};
      const Verdict verdict =
          Run({.call = c, .law = finding.scenario.law}, trial, false, HasteFor(finding.fault.kind));
      // A failure of another kind hides whether this one is there too.
      if (verdict.passed()) return false;
      return verdict.failed() && verdict.fault.kind == finding.fault.kind ? std::optional(true)
                                                                          : std::nullopt;
    } catch (const InputError&) {
      return {};  // It is past a limit.
    }
  };
  const LengthSurvey survey =
      SurveyLengths(finding.scenario.call, target_.abilities()[finding.cause.op], fails,
                    [&] { return Exhausted(); });
  finding.cause.lengths = survey.lengths;
  for (Cause& form : finding.other_forms) form.lengths = survey.lengths;
  finding.threshold = survey.words;
}

}  // namespace tiebreak
