#include "reference/judge/orders.h"

namespace tiebreak {
namespace {

Orders Allowed(SpecialValues found, Direction direction, Rule nan_rule, const Rules& rules) {
  using enum Choice;
  const auto choices = [&](Rule rule, bool matters) {
    return matters ? rules[rule] : Choices{*rules[rule].begin()};
  };
  const Choices winning{kWins, kFirst, direction == Direction::kMax ? kGreatest : kLeast};
  Orders orders;
  for (const Choice nan : choices(nan_rule, found.nan)) {
    for (const Choice zeros : choices(Rule::kZeros, found.tiny)) {
      for (const Choice denormals : choices(Rule::kDenormals, found.tiny)) {
        orders.push_back(
            {direction, winning.Has(nan), zeros == kTie, denormals == kFlushed, nan == kBySign});
      }
    }
  }
  return orders;
}

}  // namespace

void SpecialValues::Add(const Tensor& values) {
  WithType(values.dtype(), [&](auto type) {
    if constexpr (IsFloat(type)) {
      SpecialValues found = *this;
      values.ForEach(type, [&](int64_t, Scalar value) __attribute__((always_inline)) {
        found.nan |= value.IsNaN();
        found.tiny |= value.bits != 0 && value.Magnitude() < SmallestNormalBits(type);
      });
      *this = found;
    }
  });
}

Orders OrdersFor(const Tensor& values, Direction direction, const Rules& rules) {
  return Allowed(SpecialValuesOf(values), direction, Rule::kNaN, rules);
}

Orders SortOrdersFor(SpecialValues found, Direction direction, const Rules& rules) {
  return Allowed(found, direction, Rule::kNaNOrder, rules);
}

}  // namespace tiebreak
