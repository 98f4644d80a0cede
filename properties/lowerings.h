// The ways in which compilers build argmax and argmin out of what a backend has.
//
// Each takes a case with a local i64 index and gives its answer.
#pragma once

#include <functional>

#include "reference/semantics/reduce.h"

namespace tiebreak {

using Backend = std::function<Tensor(const Case&)>;

// `tie=last` as n - 1 - argmax(flip(x)). It is prepared once, and reads n from each input.
class LastByFlip {
 public:
  LastByFlip(Op op, const ReduceAttrs& attrs);
  Tensor operator()(const Backend& backend, const Tensor& x) const;

 private:
  Op op_;
  ReduceAttrs attrs_;
};

// The lesser (first) or greater (last) of the forward and the flipped answer. It needs a backend
// that always takes the first tie or always the last.
Tensor FromBothEnds(const Backend& backend, const Case& c);

// The least or greatest position at which x equals its extremum. It works on every backend.
Tensor ByEquality(const Backend& backend, const Case& c);

// Several axes as one: transposes them to the end and flattens them. Also for the reductions.
Tensor ByFlattening(const Backend& backend, const Case& c);

// The reduction that finds the value at which an arg operator points.
constexpr Op ValueOp(Op op) {
  return DirectionOf(op) == Direction::kMax ? Op::kReduceMax : Op::kReduceMin;
}

}  // namespace tiebreak
