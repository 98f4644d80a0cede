// The orders of values that a profile's rules allow. Those that cannot differ on the values at hand
// are left out, and the nearest to `strict` comes first.
#pragma once

#include <vector>

#include "reference/rules.h"
#include "reference/semantics/order.h"

namespace tiebreak {

// The values on which orders differ.
struct SpecialValues {
  void Add(const Tensor& values);

  bool nan = false;
  bool tiny = false;  // A negative zero or a denormal.
};

inline SpecialValues SpecialValuesOf(const Tensor& values) {
  SpecialValues found;
  found.Add(values);
  return found;
}

// For a maximum or a minimum.
std::vector<Order> OrdersFor(const Tensor& values, Direction direction, const Rules& rules);
// For sorting, choosing and searching.
std::vector<Order> SortOrdersFor(SpecialValues found, Direction direction, const Rules& rules);

// A system that does not promise where NaN sorts does not promise which NaN comes first, either.
inline bool NaNTiesOpen(const Rules& rules) {
  return rules.Open(Rule::kNaNOrder) || rules.Allow(Rule::kNaNOrder, Choice::kBySign);
}

}  // namespace tiebreak
