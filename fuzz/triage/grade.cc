#include "fuzz/triage/grade.h"

#include <cmath>
#include <vector>

#include "reference/judge/judge.h"

namespace tiebreak {
namespace {

// Whatever is made of the values, a call must not crash, hang or touch other memory.
bool RestsOnValues(const Fault& fault) {
  return fault.kind == Kind::kWrongValue || fault.kind == Kind::kRejected;
}

// What the definition must speak of. An operator that only moves values needs no word on any, and
// NaN has rules of its own where values are compared.
NonFinites NonFinitesBehind(const Finding& finding) {
  const Case& call = finding.scenario.call;
  const bool compares = ComparesValues(call.op);
  NonFinites values;
  if (!RestsOnValues(finding.fault) || !(compares || OpsUnder(Rule::kLossPrecision).Has(call.op)))
    return values;
  values.AddIf(!compares && finding.cause.traits.Has(Trait::kNaN), NonFinite::kNaN);
  for (const Tensor& input : call.inputs) {
    for (const Scalar value : input)
      values.AddIf(std::isinf(value.ToDouble()), NonFinite::kInfinity);
  }
  return values;
}

// The rules that the right answer rests on, besides the operator's definition. The broken one, if
// any, comes last.
std::vector<Rule> RulesBehind(const Finding& finding, const Profile& profile) {
  const Op op = finding.cause.op;
  const Fault& fault = finding.fault;
  std::vector<Rule> rules;
  const auto add_if_needed = [&](Trait trait, Rule rule) {
    if (finding.cause.traits.Has(trait) && OpsUnder(rule).Has(op)) rules.push_back(rule);
  };
  if (RestsOnValues(fault)) {
    add_if_needed(Trait::kNaN, Rule::kNaN);
    add_if_needed(Trait::kNaN, Rule::kNaNOrder);
    add_if_needed(Trait::kEmpty, Rule::kEmptyAxis);
  }
  add_if_needed(Trait::kNegativeIndex, Rule::kNegativeIndex);
  add_if_needed(Trait::kOutOfRange, Rule::kOutOfRange);
  const bool overflowed =
      fault.broke == "error-bound" &&
      !std::isfinite(finding.actual.results.front().Flat(fault.place.position).ToDouble());
  if (overflowed && OpsUnder(Rule::kLossPrecision).Has(op)) rules.push_back(Rule::kLossPrecision);
  for (const Rule rule : RuleSet::All()) {
    if (Name(rule) != fault.broke) continue;
    // Which values tie is up to these two, unless the profile allows every reading.
    if (!profile[op].Open(Rule::kZeros)) add_if_needed(Trait::kNegativeZero, Rule::kZeros);
    if (!profile[op].Open(Rule::kDenormals)) add_if_needed(Trait::kDenormal, Rule::kDenormals);
    rules.push_back(rule);
  }
  return rules;
}

}  // namespace

std::optional<Grading> GradeOf(const Finding& finding, const Profile& profile) {
  if (finding.fault.kind == Kind::kError) return std::nullopt;
  if (finding.fault.kind == Kind::kLaw)
    return Grading{Grade::kConsistency, {.source = "No one answer is wrong", .promised = false}};
  Citation citation = profile.DefinitionOf(finding.cause.op, NonFinitesBehind(finding));
  for (const Rule rule : RulesBehind(finding, profile)) {
    if (citation.promised) citation = profile.EntryFor(finding.cause.op, rule).citation;
  }
  return Grading{citation.promised ? Grade::kPromise : Grade::kConsistency, citation};
}

}  // namespace tiebreak
