#include "cli/export/reproducer.h"

#include <cmath>

#include "cli/runs/local_paths.h"
#include "fuzz/trial.h"
#include "reference/judge/families.h"

namespace tiebreak {
namespace {

using Goal = Reproducer::Goal;

constexpr double kTimeoutsAwaited = 3;

// The rules that can matter to which values are right.
RuleSet ValueRulesOf(const Case& c) {
  RuleSet rules{Rule::kTies, Rule::kTieOrder, Rule::kStability, Rule::kDuplicates};
  for (const Tensor& input : c.inputs) {
    if (!IsFloat(input.dtype())) continue;
    for (const Scalar value : input) {
      if (value.IsNaN()) rules = rules | RuleSet{Rule::kNaN, Rule::kNaNBits, Rule::kNaNOrder};
      rules.AddIf(value.IsZero() && value.HasSignBit(), Rule::kZeros);
      rules.AddIf(value.IsZero(), Rule::kZeroSign);
      rules.AddIf(value.IsDenormal(), Rule::kDenormals);
    }
  }
  return rules;
}

std::string CaveatOf(const Case& c, const Profile& profile) {
  const Judge judge(c, profile);
  if (!judge.ModelAnswer()) return {};
  const Rules& rules = profile[c.op];
  std::vector<std::string_view> open;
  if (JudgeOf(c.op).Computes(c)) open.emplace_back("rounding");
  if (JudgeOf(c.op).LeavesOpen(c)) open.emplace_back("order");
  for (const Rule rule : ValueRulesOf(c) | judge.touched()) {
    const bool several = rules.Open(rule) || rules[rule].HasAny({Choice::kAny, Choice::kAnyOrder});
    if (several && OpsUnder(rule).Has(c.op)) open.push_back(Name(rule));
  }
  if (open.empty()) return {};
  return Cat("Other answers may be right too, as these are left open: ", Join(open), ".");
}

void Expect(const std::optional<Tensors>& results, Reproducer& reproducer) {
  reproducer.goal = results ? Goal::kResults : Goal::kRefusal;
  reproducer.results = results.value_or(Tensors{});
}

}  // namespace

Reproducer StrictReproducer(const Scenario& scenario, const Profile& profile) {
  Reproducer reproducer{.calls = scenario.before,
                        .why = Printable(WithoutFolders(scenario.why)),
                        .caveat = CaveatOf(scenario.call, profile)};
  reproducer.calls.push_back(scenario.call);
  Expect(Judge(scenario.call, StrictProfile()).strict_answer(), reproducer);
  return reproducer;
}

Reproducer ReproducerFor(const Scenario& scenario, const LoadedTarget& loaded, const Target& member,
                         const Verdict& verdict) {
  const auto& [state, fault, open_rule, actual] = verdict;
  Reproducer reproducer = StrictReproducer(scenario, loaded.profile);
  std::erase_if(reproducer.calls,
                [&](const Case& c) { return Trial(c, loaded.profile).Screen(member).has_value(); });
  for (Case& c : reproducer.calls) c = AsDeclared(member.abilities()[c.op], c);
  reproducer.memory = member.abilities()[scenario.call.op].memory;
  if (!verdict.failed()) {
    Expect(actual.answered() ? std::optional(actual.results) : std::nullopt, reproducer);
    return reproducer;
  }
  reproducer.why = Printable(WithoutFolders(Cat(Path(member.name()).filename().string(), " ",
                                                member.abilities().version, ": ", fault.detail)));
  reproducer.place = fault.place;
  reproducer.memory_fault = fault.kind == Kind::kMemory;
  if (fault.kind == Kind::kTimeout)
    reproducer.hang_seconds = std::llround(std::ceil(kTimeoutsAwaited * loaded.timeout));

  const Judge judge(scenario.call, loaded.profile);
  Expect(fault.broke == "expected" ? scenario.expected : judge.ModelAnswer(actual), reproducer);
  if (fault.broke == "expected" || reproducer.goal == Goal::kRefusal) return reproducer;
  // The model answer is that under `strict`, which some profiles rule out.
  const Verdict model = judge.Assess(
      {.results = reproducer.results, .restated = actual.restated, .expected = actual.expected});
  if (model.failed() && model.fault.kind == Kind::kAccepted) {
    Expect(std::nullopt, reproducer);
  } else if (model.failed()) {
    reproducer.goal = Goal::kOtherResults;
    reproducer.results = actual.results;
    reproducer.caveat = "No right answer is given here, so any other than the wrong one passes.";
  }
  return reproducer;
}

}  // namespace tiebreak
