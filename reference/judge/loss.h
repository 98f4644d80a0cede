// The error bound of the losses.
#pragma once

#include "core/case.h"
#include "reference/rules.h"

namespace tiebreak {

// How far each element of a well-formed loss may be from its exact value, as f64 in the shape of
// the result. It is NaN where the loss is.
Tensor LossTolerance(const Case& c, const Rules& rules);

}  // namespace tiebreak
