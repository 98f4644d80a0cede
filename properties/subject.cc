#include "properties/subject.h"

#include "properties/judged_domain.h"
#include "reference/judge/families.h"
#include "reference/judge/judge.h"
#include "reference/judge/traits.h"
#include "reference/semantics/order.h"
#include "reference/semantics/reference.h"

namespace tiebreak {
namespace {

// Whether it has one answer, which the profile shares with `strict`.
bool Settled(const Case& c, const Judge& judge, const Profile& profile) {
  if (JudgeOf(c.op).LeavesOpen(c)) return false;
  if (profile.name() == StrictProfile().name()) return true;
  const Traits traits = TraitsOf(c, judge);
  RuleSet involved = judge.touched();
  for (const Rule rule : {Rule::kTies, Rule::kTieOrder, Rule::kStability})
    involved.AddIf(traits.Has(Trait::kTie), rule);
  // Opposite infinities add up to NaN.
  involved.AddIf(traits.HasAny({Trait::kNaN, Trait::kExtreme}), Rule::kNaNOrder);
  involved.AddIf(traits.Has(Trait::kNaN), Rule::kNaN);
  involved.AddIf(traits.Has(Trait::kNegativeZero), Rule::kZeros);
  involved.AddIf(traits.Has(Trait::kDenormal), Rule::kDenormals);
  for (const Rule rule : involved) {
    if (OpsUnder(rule).Has(c.op) && profile[c.op][rule] != StrictProfile()[c.op][rule])
      return false;
  }
  return true;
}

// The same call, in a layout and with a type of index that the target takes.
Case Fitted(Case c, const Domain& domain) {
  for (size_t i = 0; i < c.inputs.size(); ++i) {
    c.inputs[i] = WithinLayout(domain.layouts.at(i), c.inputs[i]);
    if (domain.aligned) c.inputs[i].set_placement({});
  }
  const AttrLimit* const index_dtype = domain.Find(Attr::kIndexDType);
  if (index_dtype != nullptr && !index_dtype->Allows(c.attrs)) index_dtype->Apply(0, c.attrs);
  return c;
}

Tensor Converted(const Tensor& indices, DType dtype) {
  Tensor converted = Tensor::Uninitialized(dtype, indices.shape());
  for (int64_t i = 0; i < indices.size(); ++i)
    converted.SetFlat(i, Scalar::FromInt(dtype, indices.Flat(i).ToInt()));
  return converted;
}

}  // namespace

Tensors Subject::Run(const Case& wanted, bool only_if_settled) {
  const Case c = Fitted(wanted, domain(wanted.op));
  Assume(!Lacks(target_.abilities(), c) && (only_like_ == nullptr || SameShapes(c, *only_like_)));
  const Judge judge(c, profile_);
  Assume(Answerable(domain(c.op), profile_[c.op], judge) &&
         (!only_if_settled || Settled(c, judge, profile_)));
  calls_.push_back(c);
  Outcome outcome = target_.Run(c);
  Assume(!outcome.untried());
  if (const Verdict verdict = judge.Assess(outcome); verdict.failed() && !first_failure_)
    first_failure_ = {c, verdict};
  if (!outcome.answered()) Throw<LawBroken>(c.op, " gave no answer: ", outcome.message);
  if (outcome.results.size() != Info(c.op).results.size()) {
    Throw<LawBroken>(c.op, " gave ", outcome.results.size(), " results");
  }
  const DType index_dtype = wanted.attrs.index_dtype();
  for (size_t i = 0; i < outcome.results.size() && index_dtype != c.attrs.index_dtype(); ++i) {
    if (Info(c.op).results[i].role == Role::kIndex && outcome.results[i].present())
      outcome.results[i] = Converted(outcome.results[i], index_dtype);
  }
  return std::move(outcome.results);
}

Tensors Subject::AssistedResults(const Case& c) {
  try {
    Tensors results = Results(c);
    Assume(std::ranges::all_of(results, &Tensor::present));
    return results;
  } catch (const NotApplicable&) {
    return ReferenceResults(c);
  }
}

void Subject::ExpectSame(std::string_view left_name, const Tensor& left,
                         std::string_view right_name, const Tensor& right) const {
  if (!left.present() || !right.present()) return;
  if (left.dtype() != right.dtype() || left.shape() != right.shape()) {
    Throw<LawBroken>(left_name, " is ", left.dtype(), " ", left.shape(), ", but ", right_name,
                     " is ", right.dtype(), " ", right.shape());
  }
  const auto allowed = [&](Rule rule, Choice choice) {
    return std::ranges::any_of(calls_,
                               [&](const Case& c) { return profile_[c.op].Allow(rule, choice); });
  };
  const bool may_flush = allowed(Rule::kDenormals, Choice::kFlushed);
  const bool any_zero = allowed(Rule::kZeroSign, Choice::kAny);
  const auto as_copied = [&](Scalar value) {
    if (may_flush) value = Flushed(value);
    return any_zero && value.IsZero() ? Scalar{value.dtype, 0} : value;
  };
  for (const Dims& at : Coordinates(left.shape())) {
    const Scalar a = left.At(at);
    const Scalar b = right.At(at);
    if (as_copied(a) == as_copied(b) || (a.IsNaN() && b.IsNaN())) continue;
    Throw<LawBroken>("at ", at, ", ", left_name, " is ", a, ", but ", right_name, " is ", b);
  }
}

void Subject::ExpectSame(std::string_view left_name, const Tensors& left,
                         std::string_view right_name, const Tensors& right) const {
  for (size_t i = 0; i < left.size(); ++i) ExpectSame(left_name, left[i], right_name, right[i]);
}

}  // namespace tiebreak
