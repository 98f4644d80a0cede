// Legal results of a scatter: each element depends on its first value and the updates aimed at it.
#include "reference/judge/scatter.h"

#include <algorithm>
#include <utility>

#include "reference/judge/extremum.h"
#include "reference/judge/families.h"
#include "reference/judge/reordering.h"
#include "reference/judge/scatter_gradients.h"

namespace tiebreak {
namespace {

class ScatterExaminer : public ElementExaminer {
 public:
  ScatterExaminer(Scatter scatter, const Model& model, const Tensors& answer)
      : ElementExaminer(model, answer), scatter_(std::move(scatter)) {
    next_ = std::move(scatter_.targets);
    first_.assign(result().size() / std::max<int64_t>(scatter_.width, 1), kNowhere);
    for (int64_t slice = std::ssize(next_) - 1; slice >= 0 && !first_.empty(); --slice) {
      if (next_[slice] != kNowhere) next_[slice] = std::exchange(first_[next_[slice]], slice);
    }
  }

  bool Legal(int64_t position, const Rules& rules) const override {
    const Scalar answer = result().Flat(position);
    const Tensor terms = TermsAt(position);
    if (terms.size() == 1) return LegalCopy(answer, terms.Flat(0), rules);
    const bool any_order = rules.Allow(Rule::kDuplicates, Choice::kAnyOrder);
    if (selects()) return LegalSelection(answer, terms, any_order, rules);
    if (scatter_.reduction == Reduction::kNone) {
      for (int64_t i = any_order ? 1 : terms.size() - 1; i < terms.size(); ++i) {
        if (LegalCopy(answer, terms.Flat(i), rules)) return true;
      }
      return false;
    }
    const bool may_flush = rules.Allow(Rule::kDenormals, Choice::kFlushed);
    if (SameNumber(answer, Fold(terms, false), rules)) return true;
    if (may_flush && SameNumber(answer, Fold(terms, true), rules)) return true;
    return any_order && IsFloat(answer.dtype) &&
           WithinReordering(answer, terms, scatter_.reduction, may_flush);
  }

  Breach Explain(int64_t position) const override {
    const Scalar answer = result().Flat(position);
    const Tensor terms = TermsAt(position);
    const int64_t updates = terms.size() - 1;
    if (updates == 0) {
      return {"placement",
              Cat("no update aims at this element, yet ", terms.Flat(0), " became ", answer)};
    }
    if (selects()) return ExplainExtremum(answer, terms, direction());
    if (scatter_.reduction == Reduction::kNone) {
      return {"placement", Cat(answer, " is not an update that aims at this element")};
    }
    return {"every-update-counts",
            Cat("no order of applying ", updates, updates == 1 ? " update" : " updates", " with ",
                scatter_.reduction, " to ", terms.Flat(0), " gives ", answer)};
  }

 private:
  bool selects() const {
    return scatter_.reduction == Reduction::kMax || scatter_.reduction == Reduction::kMin;
  }
  Direction direction() const {
    return scatter_.reduction == Reduction::kMax ? Direction::kMax : Direction::kMin;
  }

  // The element's first value, then its updates in order. The next call overwrites them.
  Tensor TermsAt(int64_t position) const {
    const int64_t width = scatter_.width;
    const int size = SizeOf(result().dtype());
    terms_.clear();
    terms_.push_back(scatter_.initial.Flat(position).bits);
    for (int64_t slice = first_[position / width]; slice != kNowhere; slice = next_[slice])
      terms_.push_back(scatter_.updates.Flat(slice * width + position % width).bits);
    return {result().dtype(),
            {std::ssize(terms_)},
            {8 / size},
            reinterpret_cast<std::byte*>(terms_.data())};
  }

  // In another order, another of the tied updates gets there first.
  bool LegalSelection(Scalar answer, const Tensor& terms, bool any_order,
                      const Rules& rules) const {
    if (LegalExtremum(answer, terms, direction(), rules)) return true;
    for (int64_t i = 2; any_order && i < terms.size(); ++i) {
      if (terms.Flat(i) != answer) continue;
      terms.SetFlat(i, terms.Flat(1));
      terms.SetFlat(1, answer);
      return LegalExtremum(answer, terms, direction(), rules);
    }
    return false;
  }

  Scalar Fold(const Tensor& terms, bool flush) const {
    const auto seen = [&](Scalar value) { return flush ? Flushed(value) : value; };
    Scalar total = seen(terms.Flat(0));
    for (int64_t i = 1; i < terms.size(); ++i) {
      total = seen(Combine(total, seen(terms.Flat(i)), scatter_.reduction));
    }
    return total;
  }

  // IEEE 754 leaves the payload of a computed NaN open, so every profile does.
  static bool SameNumber(Scalar a, Scalar b, const Rules& rules) {
    return a == b || (a.IsNaN() && b.IsNaN()) || EitherZero(a, b, rules);
  }

  Scatter scatter_;
  // The updates of each slice of the result, as a linked list that ends in kNowhere.
  std::vector<int64_t> first_;
  std::vector<int64_t> next_;
  mutable std::vector<uint64_t> terms_;  // A word for each, whatever its type.
};

class ScatterFamily : public FamilyJudge {
 public:
  std::unique_ptr<Examiner> Examine(const Case& c, const Model& model,
                                    const Tensors& answer) const override {
    Evaluation evaluation(model.reading);
    return ExamineScatter(ResolveScatter(c, evaluation), model, answer);
  }

  Ops Under(Rule rule) const override {
    using enum Rule;
    if (rule == kSmallerIndices) return {Op::kScatterElements};
    return RuleSet{kNaN, kZeros, kDuplicates}.Has(rule) ? OpsOf(Family::kScatter) : Ops{};
  }

  bool Overwrites(const Case& c) const override { return AttrTraits(c).empty(); }

  bool Computes(const Case& c) const override {
    return AttrTraits(c).HasAny({Trait::kAdd, Trait::kMul});
  }

  Ops Differentiable() const override { return OpsOf(Family::kScatter); }
  void Differentiate(const Case& c, const Tensors& answer, const Rules&,
                     Gradients& gradients) const override {
    DifferentiateScatter(c, answer.front(), gradients);
  }

  Traits AttrTraits(const Case& c) const override {
    const Reduction reduction = c.attrs.As<ScatterAttrs>().reduction;
    Traits traits;
    traits.AddIf(reduction == Reduction::kAdd, Trait::kAdd);
    traits.AddIf(reduction == Reduction::kMul, Trait::kMul);
    traits.AddIf(reduction == Reduction::kMax, Trait::kMax);
    traits.AddIf(reduction == Reduction::kMin, Trait::kMin);
    return traits;
  }
};

}  // namespace

std::unique_ptr<Examiner> ExamineScatter(Scatter scatter, const Model& model,
                                         const Tensors& answer) {
  return std::make_unique<ScatterExaminer>(std::move(scatter), model, answer);
}

const FamilyJudge& ScatterJudge() {
  static const ScatterFamily kFamily;
  return kFamily;
}

}  // namespace tiebreak
