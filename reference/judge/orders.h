// The orders of values that a profile's rules allow. Those that cannot differ on the values at hand
// are left out, and the nearest to `strict` comes first.
#pragma once

#include <array>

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

// A list that never allocates, since every row has its own.
class Orders {
 public:
  void push_back(const Order& order) { orders_.at(size_++) = order; }
  const Order* begin() const { return orders_.data(); }
  const Order* end() const { return begin() + size_; }
  const Order& front() const { return orders_.front(); }
  const Order& back() const { return orders_[size_ - 1]; }

 private:
  static constexpr size_t kMost = size_t{1} * ChoicesFor(Rule::kNaNOrder).size() *
                                  ChoicesFor(Rule::kZeros).size() *
                                  ChoicesFor(Rule::kDenormals).size();

  std::array<Order, kMost> orders_;
  size_t size_ = 0;
};

// For a maximum or a minimum.
Orders OrdersFor(const Tensor& values, Direction direction, const Rules& rules);
// For sorting, choosing and searching.
Orders SortOrdersFor(SpecialValues found, Direction direction, const Rules& rules);

// A system that does not promise where NaN sorts does not promise which NaN comes first, either.
inline bool NaNTiesOpen(const Rules& rules) {
  return rules.Open(Rule::kNaNOrder) || rules.Allow(Rule::kNaNOrder, Choice::kBySign);
}

}  // namespace tiebreak
