#include "fuzz/trial.h"

#include <utility>

#include "properties/judged_domain.h"
#include "properties/laws/laws.h"

namespace tiebreak {
namespace {

using State = Verdict::State;

// What is wrong with the answer that a file expects, if no reading of the case allows it.
std::optional<Fault> CheckExpected(const Scenario& scenario, const Judge& judge,
                                   const Outcome& actual) {
  if (!scenario.expected && !scenario.expects_error) return std::nullopt;
  const Outcome expected = scenario.expected ? Outcome::Answer(*scenario.expected)
                                             : Outcome::Without(Status::kRefused, "");
  if (judge.Assess(expected).passed()) return std::nullopt;
  const Verdict strict = Judge(scenario.call, StrictProfile()).Assess(expected);
  if (strict.passed()) return std::nullopt;
  const Kind kind = !actual.answered()                       ? Kind::kRejected
                    : scenario.expects_error                 ? Kind::kAccepted
                    : strict.fault.kind == Kind::kWrongShape ? Kind::kWrongShape
                                                             : Kind::kWrongValue;
  return Fault{kind, "expected",
               "the file's \"expected\" differs from the target's answer, and from the reference's",
               strict.fault.place};
}

}  // namespace

const Judge& Trial::judge() { return judge_ ? *judge_ : judge_.emplace(call_, profile_); }

std::optional<Verdict> Trial::Screen(const Target& target) {
  if (const auto missing = Lacks(target.abilities(), call_)) {
    return Verdict{.state = State::kUnsupported, .outcome = Outcome::Unsupported(*missing)};
  }
  if (const std::optional<Rule> rule = judge().undefined()) {
    const std::string& cause = judge().strict_error();
    return Verdict{.state = State::kUndefined,
                   .outcome = Outcome::Unsupported(Cat("the profile leaves ", *rule, " undefined",
                                                       cause.empty() ? "" : ": ", cause))};
  }
  if (const auto outside = Outside(target.abilities()[call_.op], profile_[call_.op], judge())) {
    return Verdict{.state = State::kUnsupported,
                   .outcome = Outcome::Unsupported(Cat(*outside, ", which is outside its limits"))};
  }
  return std::nullopt;
}

Verdict Trial::Assess(Outcome outcome) {
  const bool plain =
      outcome.backward.empty() && outcome.restated.empty() && outcome.expected.empty();
  if (passed_ && outcome.answered() && plain && AllIdentical(*passed_, outcome.results)) {
    return {.open_rule = passed_open_rule_, .outcome = std::move(outcome)};
  }
  if (outcome.untried()) {
    return {.state = State::kUnsupported, .outcome = std::move(outcome)};  // Needs no reference.
  }
  Verdict verdict = judge().Assess(std::move(outcome));
  if (verdict.passed() && verdict.outcome.answered()) {
    passed_ = verdict.outcome.results;
    passed_open_rule_ = verdict.open_rule;
  }
  return verdict;
}

Verdict Trial::Run(Target& target) {
  std::optional<Verdict> screened = Screen(target);
  return screened ? std::move(*screened) : Assess(target.Run(call_));
}

Verdict Replay(const Scenario& scenario, Target& target, const Profile& profile) {
  Trial trial(scenario.call, profile);
  return Replay(scenario, trial, target, profile);
}

Verdict Replay(const Scenario& scenario, Trial& trial, Target& target, const Profile& profile) {
  for (const Case& earlier : scenario.before) {
    if (!Trial(earlier, profile).Screen(target)) target.Run(earlier);
  }
  Verdict verdict = trial.Run(target);
  if (verdict.state != State::kPassed) return verdict;
  std::optional<Fault> fault = CheckExpected(scenario, trial.judge(), verdict.outcome);
  if (!fault && !scenario.law.empty()) {
    const Law& law = FindLaw(scenario.law);
    Subject subject(target, profile);
    const std::string breach = CheckLaw(law, subject, scenario.call).breach;
    if (!breach.empty()) fault = {Kind::kLaw, scenario.law, Cat(law.statement, "; but ", breach)};
  }
  if (!fault) return verdict;
  return {.state = State::kFailed, .fault = *fault, .outcome = verdict.outcome};
}

}  // namespace tiebreak
