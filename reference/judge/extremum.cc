// Legal maxima and minima, and legal indices of them. Each subspan or window may follow its own
// reading of the open rules, since vector and scalar paths of one kernel often differ.
#include <optional>

#include "reference/judge/examiner.h"
#include "reference/semantics/pool.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

struct SpecialValues {
  bool nan = false;
  bool tiny = false;  // A negative zero or a denormal.
};

SpecialValues SpecialValuesOf(const Tensor& values) {
  SpecialValues found;
  if (!IsFloat(values.dtype())) return found;
  for (const Scalar value : values) {
    found.nan |= value.IsNaN();
    found.tiny |= value.bits != 0 && Flushed(value).IsZero();
  }
  return found;
}

// The orders that the rules allow, leaving out those that cannot differ on `values`.
std::vector<Order> OrdersFor(const Tensor& values, Direction direction, const Rules& rules) {
  const SpecialValues found = SpecialValuesOf(values);
  const auto choices = [&](Rule rule, bool matters) {
    return matters ? rules[rule] : Choices{rules[rule].Nth(0)};
  };
  std::vector<Order> orders;
  for (const Choice nan : choices(Rule::kNaN, found.nan)) {
    for (const Choice zeros : choices(Rule::kZeros, found.tiny)) {
      for (const Choice denormals : choices(Rule::kDenormals, found.tiny)) {
        orders.push_back({direction, nan == Choice::kWins, zeros == Choice::kTie,
                          denormals == Choice::kFlushed});
      }
    }
  }
  return orders;
}

bool LegalWinner(int64_t position, const Tensor& values, Direction direction, Tie tie,
                 const Rules& rules) {
  const Scalar picked = values.Flat(position);
  // A system that promises nothing about NaN does not promise which NaN, either.
  const bool any_tie =
      rules.Allow(Rule::kTies, Choice::kAny) || (picked.IsNaN() && rules.Open(Rule::kNaN));
  return std::ranges::any_of(OrdersFor(values, direction, rules), [&](const Order& order) {
    if (any_tie) return order.Tied(picked, values.Flat(Winner(values, order, tie)));
    return (rules.Allow(Rule::kTies, Choice::kRequested) &&
            position == Winner(values, order, tie)) ||
           (rules.Allow(Rule::kTies, Choice::kLast) &&
            position == Winner(values, order, Tie::kLast));
  });
}

Breach OutOfRange() { return {"index-range", "the index names no candidate"}; }

class ValueExaminer : public Examiner {
 public:
  ValueExaminer(const Case& c, const Tensor& result)
      : call_(c),
        result_(result),
        spans_(Subspans::Over(c.x().shape(), NormalAxes(c.attrs.axes, c.x().rank()))) {}

  bool Legal(int64_t position, const Rules& rules) const override {
    if (spans_.length() == 0) return result_.Flat(position) == Identity();
    return LegalExtremum(result_.Flat(position), spans_.Of(call_.x(), position),
                         DirectionOf(call_.op), rules);
  }
  Breach Explain(int64_t position) const override {
    if (spans_.length() == 0) return {"identity", Cat("an empty reduction gives ", Identity())};
    return ExplainExtremum(result_.Flat(position), spans_.Of(call_.x(), position),
                           DirectionOf(call_.op));
  }

 private:
  Scalar Identity() const {
    return call_.op == Op::kReduceMax ? Scalar::Lowest(result_.dtype())
                                      : Scalar::Highest(result_.dtype());
  }

  const Case& call_;
  const Tensor& result_;
  Subspans spans_;
};

class IndexExaminer : public Examiner {
 public:
  IndexExaminer(const Case& c, const Tensor& result)
      : call_(c),
        result_(result),
        axes_(NormalAxes(c.attrs.axes, c.x().rank())),
        spans_(Subspans::Over(c.x().shape(), axes_)),
        components_(c.attrs.index == IndexForm::kCoords ? axes_.size() : 1) {}

  bool Legal(int64_t position, const Rules& rules) const override {
    const int64_t subspan = position / components_;
    const std::optional<int64_t> local = Picked(subspan);
    return local && LegalWinner(*local, spans_.Of(call_.x(), subspan), DirectionOf(call_.op),
                                call_.attrs.tie, rules);
  }
  Breach Explain(int64_t position) const override {
    const int64_t subspan = position / components_;
    const std::optional<int64_t> local = Picked(subspan);
    if (!local) return OutOfRange();
    const Tensor values = spans_.Of(call_.x(), subspan);
    return ExplainExtremum(values.Flat(*local), values, DirectionOf(call_.op));
  }

 private:
  // The local offset that the result names, if that is in the subspan.
  std::optional<int64_t> Picked(int64_t subspan) const {
    if (call_.attrs.index == IndexForm::kCoords) {
      Dims coords = Unravel(subspan, spans_.starts);
      for (int i = 0; i < axes_.size(); ++i) {
        coords[axes_[i]] = result_.Flat(subspan * components_ + i).ToInt();
      }
      return spans_.LocalOf(subspan, coords);
    }
    const int64_t offset = result_.Flat(subspan).ToInt();
    const bool local = call_.attrs.index == IndexForm::kLocal;
    if (offset < 0 || offset >= (local ? spans_.length() : call_.x().size())) return std::nullopt;
    return local ? offset : spans_.LocalOf(subspan, Unravel(offset, spans_.shape));
  }

  const Case& call_;
  const Tensor& result_;
  Dims axes_;
  Subspans spans_;
  int64_t components_;
};

class PoolExaminer : public Examiner {
 public:
  PoolExaminer(const Case& c, const Tensor& result)
      : call_(c), result_(result), windows_(c.x().shape(), c.attrs) {}

  bool Legal(int64_t position, const Rules& rules) const override {
    const auto [values, indices] = At(position);
    // A mirrored border puts one element, and so one index, under several cells.
    for (int64_t cell = 0; cell < values.size(); ++cell) {
      if (indices[cell] == result_.Flat(position).ToInt() &&
          LegalWinner(cell, values, Direction::kMax, Tie::kFirst, rules)) {
        return true;
      }
    }
    return false;
  }
  Breach Explain(int64_t position) const override {
    const auto [values, indices] = At(position);
    const auto cell = std::ranges::find(indices, result_.Flat(position).ToInt());
    if (cell == indices.end()) return OutOfRange();
    return ExplainExtremum(values.Flat(cell - indices.begin()), values, Direction::kMax);
  }

 private:
  WindowCells At(int64_t position) const {
    return CellsAt(call_, windows_, Unravel(position, windows_.output()));
  }

  const Case& call_;
  const Tensor& result_;
  Windows windows_;
};

bool Contains(const Tensor& values, Scalar wanted) {
  for (const Scalar value : values) {
    if (value == wanted || (value.IsNaN() && wanted.IsNaN())) return true;
  }
  return false;
}

}  // namespace

bool LegalExtremum(Scalar answer, const Tensor& values, Direction direction, const Rules& rules) {
  return std::ranges::any_of(OrdersFor(values, direction, rules), [&](const Order& order) {
    const Scalar best = values.Flat(Winner(values, order, Tie::kFirst));
    if (!IsFloat(best.dtype) || best.IsNaN()) return LegalCopy(answer, best, rules);
    const Scalar seen = order.flush_denormals ? Flushed(best) : best;
    if (answer == seen || (rules.Open(Rule::kZeros) && answer.IsZero() && seen.IsZero())) {
      return true;
    }
    // Comparing flushed values and then copying one returns any input that ties.
    return order.flush_denormals && order.Tied(answer, best) && Contains(values, answer);
  });
}

Breach ExplainExtremum(Scalar answer, const Tensor& values, Direction direction) {
  const std::string_view extremum = direction == Direction::kMax ? "maximum" : "minimum";
  if (!Contains(values, answer)) {
    return {"is-an-input",
            Cat("a ", extremum, " must be one of the inputs, and ", answer, " is not")};
  }
  const Scalar best = values.Flat(Winner(values, {direction, /*nan_wins=*/false}, Tie::kFirst));
  if (SpecialValuesOf(values).nan) {
    return {"nan", Cat(answer, " is not the ", extremum,
                       " whether NaN wins or is skipped, which gives ", best)};
  }
  return {"extremum", Cat("the answer picks ", answer, ", but the ", extremum, " is ", best)};
}

std::unique_ptr<Examiner> ExamineReduce(const Case& c, const Tensor& result) {
  if (Info(c.op).result == Role::kIndex) return std::make_unique<IndexExaminer>(c, result);
  return std::make_unique<ValueExaminer>(c, result);
}

std::unique_ptr<Examiner> ExamineArgmaxPool(const Case& c, const Tensor& result) {
  return std::make_unique<PoolExaminer>(c, result);
}

}  // namespace tiebreak
