// The part of a domain that it takes the judge to see.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reference/judge/judge.h"
#include "reference/semantics/reference.h"
#include "targets/domain/domain.h"

namespace tiebreak {

// The rules that a call cannot touch and be sure to be valid.
inline RuleSet RulesOfInvalidCalls(const Rules& rules) {
  RuleSet invalid{Rule::kEmptyAxis, Rule::kOutOfRange, Rule::kIndexOverflow};
  for (const Rule rule : RuleSet::All())
    invalid.AddIf(
        rules[rule].HasAny({Choice::kError, Choice::kErrorIfOverwritten, Choice::kOutOfRange}),
        rule);
  return invalid;
}

// The rules that no call within the limits touches.
inline RuleSet RulesOutside(const Domain& domain, const Rules& rules) {
  RuleSet outside = domain.valid_only ? RulesOfInvalidCalls(rules) : RuleSet{};
  outside.AddIf(domain.ruled_out.Has(ValueKind::kNegativeIndex), Rule::kNegativeIndex);
  outside.AddIf(domain.ruled_out.Has(ValueKind::kDuplicates), Rule::kDuplicates);
  outside.AddIf(domain.ruled_out.Has(ValueKind::kMixedTypes), Rule::kMixedTypes);
  return outside;
}

// The types that the last operand can have in place of its usual one, in calls that are run.
inline DTypes DefinedOwnTypes(const Domain& domain, Op op, const Rules& rules) {
  const bool mixes = !rules.Allow(Rule::kMixedTypes, Choice::kUndefined) &&
                     !RulesOutside(domain, rules).Has(Rule::kMixedTypes);
  return mixes || Info(op).operands.back().typing != Typing::kPromoted ? OwnTypes(domain, op)
                                                                       : DTypes{};
}

// Whether a gather's kernel takes only indices that name each element once.
inline bool ReadsEachOnce(const Domain& domain, Op op) {
  return domain.ruled_out.Has(ValueKind::kDuplicates) && OpsOf(Family::kGather).Has(op);
}

// For a gather that has an answer.
inline bool ReadsTwice(Case c) {
  c.inputs[0] = Tensor::Uninitialized(DType::kI64, c.x().shape());
  for (int64_t i = 0; i < c.x().size(); ++i) c.x().SetFlat(i, Scalar::FromInt(DType::kI64, i));
  std::vector<bool> read(c.x().size());
  for (const Tensors results = ReferenceResults(c); const Scalar place : results.front()) {
    if (read[place.ToInt()]) return true;
    read[place.ToInt()] = true;
  }
  return false;
}

// What the judged call has that the limits do not allow.
inline std::optional<std::string> Outside(const Domain& domain, const Rules& rules,
                                          const Judge& judge) {
  if (domain.valid_only && judge.malformed()) return "a malformed call";
  RuleSet touched = judge.touched() & RulesOutside(domain, rules);
  touched.AddIf(
      ReadsEachOnce(domain, judge.call().op) && judge.strict_answer() && ReadsTwice(judge.call()),
      Rule::kDuplicates);
  return touched.empty() ? std::nullopt : std::optional(Join(touched));
}

// Whether the call is valid, is within the domain, and has to be answered.
inline bool Answerable(const Domain& domain, const Rules& rules, const Judge& judge) {
  return judge.strict_answer() && !judge.undefined() && !Outside(domain, rules, judge) &&
         !judge.Assess(Outcome::Without(Status::kRefused, "")).passed();
}

}  // namespace tiebreak
