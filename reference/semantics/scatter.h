// A scatter, resolved to a list of updates. The judge reorders the same list.
#pragma once

#include <cstdint>
#include <vector>

#include "reference/semantics/evaluation.h"

namespace tiebreak {

struct Update {
  int64_t target;  // A row-major position in the result.
  Scalar value;
};

struct Scatter {
  Tensor initial;
  Reduction reduction = Reduction::kNone;
  std::vector<Update> updates;  // In the row-major order of the updates operand.
};

// For the scatter family.
Scatter ResolveScatter(const Case& c, Evaluation& evaluation);

// What an element becomes under one update. Integers wrap, floats round to their own type, and
// for bool add is `or` and mul is `and`.
Scalar Combine(Scalar element, Scalar update, Reduction reduction);

// Applies the updates one at a time, in order.
Tensor Apply(const Scatter& scatter, Evaluation& evaluation);

}  // namespace tiebreak
