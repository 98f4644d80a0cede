// What the reductions' semantics, judge, laws and generator have in common.
#pragma once

#include "core/case.h"
#include "reference/semantics/evaluation.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {

inline constexpr Ops kArgOps{Op::kArgmax, Op::kArgmin};
inline constexpr Ops kWithIndexOps{Op::kMaxWithIndex, Op::kMinWithIndex};

constexpr Direction DirectionOf(Op op) {
  return Ops{Op::kArgmin, Op::kReduceMin, Op::kMinWithIndex}.Has(op) ? Direction::kMin
                                                                     : Direction::kMax;
}

inline Dims ReducedAxes(const Case& c) {
  return NormalAxes(c.attrs.As<ReduceAttrs>().axes, c.x().rank());
}
inline Subspans ReducedSubspans(const Case& c) {
  return Subspans::Over(c.x().shape(), ReducedAxes(c));
}

Dims ReducedShape(const Dims& shape, const Dims& axes, bool keepdims);

}  // namespace tiebreak
