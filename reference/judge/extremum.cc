#include "reference/judge/extremum.h"

#include <algorithm>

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

bool Contains(const Tensor& values, Scalar wanted) {
  for (const Scalar value : values) {
    if (value == wanted || (value.IsNaN() && wanted.IsNaN())) return true;
  }
  return false;
}

}  // namespace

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

bool WinnerIsTied(const Tensor& values, Direction direction) {
  if (values.size() < 2) return false;
  const Order order{direction};
  Scalar best = *values.begin();
  int64_t equals = 0;
  for (const Scalar value : values) {
    if (value != best && order.Beats(best, value)) continue;
    equals = value != best && order.Beats(value, best) ? 1 : equals + 1;
    best = value;
  }
  return equals > 1;
}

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

}  // namespace tiebreak
