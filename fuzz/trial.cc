#include "fuzz/trial.h"

#include <utility>

#include "properties/laws.h"

namespace tiebreak {
namespace {

using State = Ruling::State;

// What is wrong with the answer that a file expects, if no reading of the case allows it.
std::optional<Fault> CheckExpected(const Scenario& scenario, const Judge& judge,
                                   const Outcome& actual) {
  if (!scenario.expected && !scenario.expects_error) return std::nullopt;
  const Outcome expected = scenario.expected ? Outcome::Answer(*scenario.expected)
                                             : Outcome::Without(Status::kRefused, "");
  if (!judge.Assess(expected).fault) return std::nullopt;
  std::optional<Fault> fault = Judge(scenario.call, StrictProfile()).Assess(expected).fault;
  if (!fault) return std::nullopt;
  const Kind kind = !actual.answered()                 ? Kind::kRejected
                    : scenario.expects_error           ? Kind::kAccepted
                    : fault->kind == Kind::kWrongShape ? Kind::kWrongShape
                                                       : Kind::kWrongValue;
  return Fault{kind, "expected",
               "the file's \"expected\" differs from the target's answer, and from the reference's",
               fault->position};
}

}  // namespace

Trial::Trial(const Case& c, const Profile& profile, std::optional<Tensor> known_answer)
    : call_(c), profile_(profile) {
  if (AdmitsStrictValues(profile[c.op])) passed_ = std::move(known_answer);
}

const Judge& Trial::judge() { return judge_ ? *judge_ : judge_.emplace(call_, profile_); }

std::optional<Ruling> Trial::Screen(const Target& target) {
  if (const auto missing = Lacks(target.abilities(), call_)) {
    return Ruling{.state = State::kUnsupported, .outcome = Outcome::Unsupported(*missing)};
  }
  if (passed_) return std::nullopt;
  if (const std::optional<Rule> rule = judge().undefined()) {
    return Ruling{.state = State::kUndefined,
                  .outcome = Outcome::Unsupported(Cat("the profile leaves ", *rule, " undefined"))};
  }
  return std::nullopt;
}

Ruling Trial::Assess(Outcome outcome) {
  Ruling ruling{.outcome = std::move(outcome)};
  if (ruling.outcome.status == Status::kUnsupported) {
    ruling.state = State::kUnsupported;
  } else if (passed_ && ruling.outcome.answered() && Identical(*passed_, ruling.outcome.result)) {
    ruling.latitude = passed_latitude_;
  } else if (const Verdict verdict = judge().Assess(ruling.outcome); verdict.fault) {
    ruling.state = State::kFailed;
    ruling.fault = *verdict.fault;
  } else {
    ruling.latitude = verdict.latitude;
    if (ruling.outcome.answered()) {
      passed_ = ruling.outcome.result;
      passed_latitude_ = verdict.latitude;
    }
  }
  return ruling;
}

Ruling Trial::Run(Target& target) {
  std::optional<Ruling> screened = Screen(target);
  return screened ? std::move(*screened) : Assess(target.Run(call_));
}

Ruling Replay(const Scenario& scenario, Target& target, const Profile& profile) {
  Trial trial(scenario.call, profile);
  return Replay(scenario, trial, target, profile);
}

Ruling Replay(const Scenario& scenario, Trial& trial, Target& target, const Profile& profile) {
  for (const Case& earlier : scenario.before) {
    if (!Trial(earlier, profile).Screen(target)) target.Run(earlier);
  }
  Ruling ruling = trial.Run(target);
  if (ruling.state != State::kPassed) return ruling;
  std::optional<Fault> fault = CheckExpected(scenario, trial.judge(), ruling.outcome);
  if (!fault && !scenario.law.empty()) {
    const Law& law = FindLaw(scenario.law);
    Subject subject(target, profile);
    const std::string breach = CheckLaw(law, subject, scenario.call).breach;
    if (!breach.empty()) fault = {Kind::kLaw, scenario.law, Cat(law.statement, "; but ", breach)};
  }
  if (!fault) return ruling;
  return {.state = State::kFailed, .fault = *fault, .outcome = ruling.outcome};
}

}  // namespace tiebreak
