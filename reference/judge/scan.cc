// Legal results of cummax and cummin. A row's values and indices are judged together: each value is
// the element that its index names, and one order explains every index of the row.
#include "reference/semantics/scan.h"

#include <algorithm>

#include "reference/judge/extremum.h"
#include "reference/judge/families.h"
#include "reference/profile.h"

namespace tiebreak {
namespace {

constexpr size_t kValues = 0;
constexpr size_t kIndices = 1;

class ScanExaminer : public Examiner {
 public:
  ScanExaminer(const Case& c, const Model& model, const Tensors& answer)
      : call_(c), model_(model.results), answer_(answer), rows_(ScannedRows(c)) {}

  int64_t parts() const override { return call_.x().size() > 0 ? rows_.count() : 0; }

  bool IsModel(int64_t row) const override {
    return std::ranges::equal(model_, answer_, [&](const Tensor& wanted, const Tensor& result) {
      return Identical(rows_.Of(wanted, row), rows_.Of(result, row));
    });
  }

  bool Legal(int64_t row, const Rules& rules) const override {
    return FirstIllegal(row, rules).position == rows_.length();
  }

  Place Locate(int64_t row, const Rules& rules) const override {
    const auto [result, step] = FirstIllegal(row, rules);
    return {result, Ravel(rows_.CoordsOf(row, step), rows_.shape)};
  }

  Breach Explain(int64_t row) const override {
    const auto [result, step] = FirstIllegal(row, OpenProfile()[call_.op]);
    const Tensor x = rows_.Of(call_.x(), row);
    const int64_t index = rows_.Of(answer_[kIndices], row).Flat(step).ToInt();
    if (index < 0 || index > step) {
      return {"index-range", Cat("the index at position ", step, " is ", index,
                                 ", which is not among the elements so far")};
    }
    if (result == kValues) {
      return {"value-at-index",
              Cat("the value ", rows_.Of(answer_[kValues], row).Flat(step), " is not ",
                  x.Flat(index), ", the element that its index names")};
    }
    const Tensor so_far = x.Reshaped({x.size()}).Slice({0}, {step + 1});
    const Direction direction = ScanDirection(call_.op);
    if (LegalWinner(index, so_far, direction, Tie::kFirst, OpenProfile()[call_.op])) {
      return {"one-order",
              Cat("no one order of the values explains the indices up to position ", step)};
    }
    return ExplainExtremum(x.Flat(index), so_far, direction);
  }

 private:
  // Its position is a step along the row, and the row's length if all is legal.
  Place FirstIllegal(int64_t row, const Rules& rules) const {
    const Tensor x = rows_.Of(call_.x(), row);
    const Tensor values = rows_.Of(answer_[kValues], row);
    const Tensor indices = rows_.Of(answer_[kIndices], row);
    int64_t explained = 0;
    for (const Order& order : OrdersFor(x, ScanDirection(call_.op), rules)) {
      for (const Choice ties : rules[Rule::kTies]) {
        explained = std::max(explained, StepsExplained(x, indices, order, ties, rules));
      }
    }
    for (int64_t step = 0; step < explained; ++step) {
      if (!LegalCopy(values.Flat(step), x.Flat(indices.Flat(step).ToInt()), rules))
        return {kValues, step};
    }
    return {kIndices, explained};
  }

  // How many of the leading indices name a winner under one order and one way with ties.
  int64_t StepsExplained(const Tensor& x, const Tensor& indices, const Order& order, Choice ties,
                         const Rules& rules) const {
    const bool last = ties == Choice::kLast || call_.attrs.As<ScanAttrs>().tie == Tie::kLast;
    int64_t winner = 0;
    for (int64_t step = 0; step < x.size(); ++step) {
      const Scalar best = x.Flat(winner);
      if (last ? !order.Beats(best, x.Flat(step)) : order.Beats(x.Flat(step), best)) winner = step;
      const int64_t index = indices.Flat(step).ToInt();
      if (index == winner) continue;
      if (index < 0 || index > step || !order.Tied(x.Flat(index), x.Flat(winner))) return step;
      // A system that promises nothing about NaN does not promise which NaN, either.
      if (ties != Choice::kAny && !(x.Flat(index).IsNaN() && rules.Open(Rule::kNaN))) return step;
    }
    return x.size();
  }

  const Case& call_;
  const Tensors& model_;
  const Tensors& answer_;
  Subspans rows_;
};

class ScanFamily : public FamilyJudge {
 public:
  std::unique_ptr<Examiner> Examine(const Case& c, const Model& model,
                                    const Tensors& answer) const override {
    return std::make_unique<ScanExaminer>(c, model, answer);
  }

  Ops Under(Rule rule) const override {
    using enum Rule;
    return RuleSet{kTies, kNaN, kZeros, kIndexOverflow}.Has(rule) ? OpsOf(Family::kScan) : Ops{};
  }

  Traits AttrTraits(const Case& c) const override {
    return c.attrs.As<ScanAttrs>().tie == Tie::kLast ? Traits{Trait::kLast} : Traits{};
  }

  // Whether any element equals the winner so far.
  Traits DeepTraits(const Case& c) const override {
    const Subspans rows = ScannedRows(c);
    const Order order{ScanDirection(c.op)};
    for (int64_t row = 0; c.x().size() > 0 && row < rows.count(); ++row) {
      std::optional<Scalar> best;
      for (const Tensor x = rows.Of(c.x(), row); const Scalar value : x) {
        if (best && order.Tied(value, *best)) return {Trait::kTie};
        if (!best || order.Beats(value, *best)) best = value;
      }
    }
    return {};
  }
};

}  // namespace

const FamilyJudge& ScanJudge() {
  static const ScanFamily kFamily;
  return kFamily;
}

}  // namespace tiebreak
