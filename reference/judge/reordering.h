// The results that a float sum or product can have when its order is open.
#pragma once

#include "core/attrs/scatter.h"
#include "core/tensor.h"

namespace tiebreak {

// Whether adding or multiplying the floats `terms` in some order may give `answer`.
bool WithinReordering(Scalar answer, const Tensor& terms, Reduction reduction, bool may_flush);

}  // namespace tiebreak
