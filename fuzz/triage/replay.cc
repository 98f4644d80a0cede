#include "fuzz/triage/replay.h"

#include <utility>

#include "properties/laws/laws.h"

namespace tiebreak {

Finding FindingOf(Scenario scenario, const Verdict& verdict, const Target& target, Cause cause) {
  cause.given = GivenTraits(scenario.call, target.abilities()[cause.op]);
  return {.scenario = std::move(scenario),
          .cause = cause,
          .fault = verdict.fault,
          .actual = verdict.outcome,
          .target = target.name(),
          .types = {cause.dtype}};
}

std::optional<Finding> FindingIn(const Scenario& scenario, Members group, const Profile& profile,
                                 const std::function<void(const Verdict&)>& seen) {
  Trial trial(scenario.call, profile);
  Verdict verdict;
  for (const auto& member : group) {
    verdict = Replay(scenario, trial, *member, profile);
    if (!verdict.failed()) continue;
    seen(verdict);
    Finding finding = FindingOf(scenario, verdict, *member,
                                Cause::Of(scenario, trial.judge(), Symptom::Of(verdict)));
    CompareMembers(finding, group, profile);
    return finding;
  }
  seen(verdict);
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

void AddExpected(Finding& finding, const Profile& profile) {
  Scenario& scenario = finding.scenario;
  const Judge judge(scenario.call, profile);
  finding.expected =
      finding.fault.broke == "expected" ? scenario.expected : judge.ModelAnswer(finding.actual);
  const bool own_operator = !finding.actual.restated.empty() || !finding.actual.expected.empty();
  if (scenario.expected || scenario.expects_error || own_operator) return;
  scenario.expected = judge.strict_answer();
  scenario.expects_error = !scenario.expected;
}

void CompareMembers(Finding& finding, Members group, const Profile& profile) {
  for (const auto& member : group) {
    const bool shown = member->name() == finding.target;
    if (!shown && finding.fault.kind == Kind::kTimeout) continue;  // Each would take as long.
    if (!shown && !finding.scenario.before.empty()) member->Reset();
    const Verdict verdict =
        shown ? Verdict{Verdict::State::kFailed} : Replay(finding.scenario, *member, profile);
    if (verdict.judged())
      (verdict.failed() ? finding.failing : finding.agreeing).push_back(member->name());
  }
  AddExpected(finding, profile);
}

}  // namespace tiebreak
