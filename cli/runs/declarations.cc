#include "cli/runs/declarations.h"

#include "fuzz/generate/decode.h"
#include "properties/judged_domain.h"
#include "reference/judge/families.h"

namespace tiebreak {
namespace {

constexpr int kSamples = 40;
constexpr int64_t kSampleElements = 300;

void CheckBackward(Op op, const Domain& domain) {
  RequireInput(JudgeOf(op).Differentiable().Has(op), "backward: ", op,
               " neither selects nor moves values");
  RequireInput(ValueTypes(domain, op).HasAny(kFloatTypes), "backward: only floats have gradients");
}

// On a sample of small calls.
void CheckOwnFunction(Target& target, const Profile& profile, Op op) {
  const Domain& domain = target.abilities()[op];
  const Scope scope(target.abilities(), profile, {op}, kSampleElements);
  std::string complaint;
  bool answered = false;
  for (int64_t i = 0, elements = 0; i < kSamples && elements < 1 << 20; ++i) {
    const Case c = AsDeclared(domain, Decode(Recipe::Random(op, Draw(Hash(i))), scope).call);
    elements += c.ElementTotal();
    if (!Answerable(domain, profile[op], Judge(c, profile))) continue;
    const Outcome outcome = target.RunOwnFunction(c);
    RequireInput(outcome.answered() || outcome.untried(), outcome.message);
    answered |= outcome.answered();
    if (!outcome.answered()) complaint = outcome.message;
    if (!outcome.answered() || domain.meaning != Meaning::kBefore) continue;
    const Case restated{op, c.attrs, outcome.results};
    const Judge judge(restated, profile);
    RequireInput(!judge.malformed(), "before makes a malformed call: ", judge.strict_error());
  }
  RequireInput(answered || complaint.empty(), complaint);
}

}  // namespace

void CheckDeclarations(Target& target, const Profile& profile) {
  for (const Op op : target.abilities().ops) {
    const Domain& domain = target.abilities()[op];
    const Operand& last = Info(op).operands.back();
    RequireInput(last.typing != Typing::kPromoted || domain.usual_type ||
                     !profile[op].Allow(Rule::kMixedTypes, Choice::kUndefined),
                 "types: under the profile ", profile.name(), ", ", last.name, " has the type of ",
                 Info(op).operands.front().name, "; see the rule mixed_types");
    if (domain.backward) CheckBackward(op, domain);
    if (domain.OwnOperator() && !ValueTypes(domain, op).empty())
      CheckOwnFunction(target, profile, op);
  }
}

}  // namespace tiebreak
