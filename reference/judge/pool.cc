// Legal results of argmax_pool, sample and desample.
#include "reference/semantics/pool.h"
#include "reference/judge/extremum.h"
#include "reference/judge/families.h"
#include "reference/judge/scatter.h"
#include "reference/semantics/ravel.h"

namespace tiebreak {
namespace {

class PoolExaminer : public ElementExaminer {
 public:
  PoolExaminer(const Case& c, const Model& model, const Tensors& answer)
      : ElementExaminer(model, answer),
        call_(c),
        windows_(c.x().shape(), c.attrs.As<PoolAttrs>()) {}

  bool Legal(int64_t position, const Rules& rules) const override {
    const auto [values, indices] = At(position);
    // A mirrored border puts one element, and so one index, under several cells.
    for (int64_t cell = 0; cell < values.size(); ++cell) {
      if (indices[cell] == result().Flat(position).ToInt() &&
          LegalWinner(cell, values, Direction::kMax, Tie::kFirst, rules)) {
        return true;
      }
    }
    return false;
  }
  Breach Explain(int64_t position) const override {
    const auto [values, indices] = At(position);
    const auto cell = std::ranges::find(indices, result().Flat(position).ToInt());
    if (cell == indices.end()) return OutOfRange();
    return ExplainExtremum(values.Flat(cell - indices.begin()), values, Direction::kMax);
  }

 private:
  WindowCells At(int64_t position) const {
    return CellsAt(call_, windows_, Unravel(position, windows_.output()));
  }

  const Case& call_;
  Windows windows_;
};

bool AnyAbove(int64_t limit, const Dims& values) {
  return std::ranges::any_of(values, [=](int64_t value) { return value > limit; });
}

class PoolFamily : public FamilyJudge {
 public:
  std::unique_ptr<Examiner> Examine(const Case& c, const Model& model,
                                    const Tensors& answer) const override {
    if (c.op == Op::kArgmaxPool) return std::make_unique<PoolExaminer>(c, model, answer);
    if (c.op == Op::kSample) return std::make_unique<CopyExaminer>(model, answer);
    Evaluation evaluation(model.reading);
    return ExamineScatter(ResolveDesample(c, evaluation), model, answer);
  }

  Ops Under(Rule rule) const override {
    using enum Rule;
    Ops ops = rule == kPoolIndex ? OpsOf(Family::kPool) : Ops{};
    ops.AddIf(RuleSet{kTies, kNaN, kZeros, kEmptyAxis}.Has(rule), Op::kArgmaxPool);
    ops.AddIf(RuleSet{kZeros, kDuplicates}.Has(rule), Op::kDesample);
    return ops;
  }

  std::optional<Rule> Undefined(const Case& c, const Rules& rules) const override {
    const auto index = static_cast<size_t>(c.attrs.As<PoolAttrs>().pool_index);
    if (rules.Allow(Rule::kPoolIndex, ChoicesFor(Rule::kPoolIndex).Nth(index))) return std::nullopt;
    return Rule::kPoolIndex;
  }

  bool Computes(const Case& c) const override { return c.op == Op::kDesample; }

  Traits AttrTraits(const Case& c) const override {
    const auto& attrs = c.attrs.As<PoolAttrs>();
    Traits traits;
    traits.AddIf(AnyAbove(1, attrs.stride), Trait::kStride);
    traits.AddIf(AnyAbove(1, attrs.dilation), Trait::kDilation);
    traits.AddIf(attrs.border != Border::kConstant && attrs.border != Border::kIgnore,
                 Trait::kBorder);
    return traits;
  }

  Traits DeepTraits(const Case& c) const override {
    const Windows windows(PooledInput(c), c.attrs.As<PoolAttrs>());
    Traits traits;
    traits.AddIf(AnyAbove(0, windows.padding().before + windows.padding().after), Trait::kPadding);
    if (c.op != Op::kArgmaxPool) return traits;
    for (const Dims& at : Coordinates(windows.output())) {
      if (WinnerIsTied(CellsAt(c, windows, at).values, Direction::kMax))
        return traits | Traits{Trait::kTie};
    }
    return traits;
  }
};

}  // namespace

const FamilyJudge& PoolJudge() {
  static const PoolFamily kFamily;
  return kFamily;
}

}  // namespace tiebreak
