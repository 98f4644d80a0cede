// What the scans' semantics, judge, laws and generator have in common.
#pragma once

#include "core/case.h"
#include "reference/semantics/evaluation.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {

constexpr Direction ScanDirection(Op op) {
  return op == Op::kCummax ? Direction::kMax : Direction::kMin;
}

inline int ScannedAxis(const Case& c) {
  return NormalAxis(c.attrs.As<ScanAttrs>().axis, c.x().rank());
}

// The rows of x, and of either result.
inline Subspans ScannedRows(const Case& c) {
  return Subspans::Over(c.x().shape(), {ScannedAxis(c)});
}

}  // namespace tiebreak
