// All that a sum of floats may come to, in their own type or any wider one, however it is rounded.
#pragma once

#include <span>
#include <utility>

#include "reference/semantics/order.h"

namespace tiebreak {

// Its ends are those of an order that seeks the maximum.
struct Bounds {
  bool exact() const { return least == most || (least.IsNaN() && most.IsNaN()); }

  Scalar least;
  Scalar most;
};

Bounds BoundsOfSum(Scalar a, Scalar b, const Order& order);
// Of the two greatest among at least two numbers that are each known only by their bounds.
Bounds BoundsOfTop2Sum(std::span<const Bounds> terms, const Order& order);
Bounds BoundsOfMax(std::span<const Bounds> terms, const Order& order);

// A sum without rounding, as its nearest number and what that leaves. These compare as the sums do.
using ExactSum = std::pair<long double, long double>;
ExactSum SumExactly(Scalar a, Scalar b, const Order& order);

}  // namespace tiebreak
