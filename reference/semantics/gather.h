// The shape rules that gathering and scattering have in common.
#pragma once

#include "reference/semantics/evaluation.h"

namespace tiebreak {

// For the element-wise forms: `indices` has the rank of `x` and is no larger off `axis`.
void CheckElementIndices(const Dims& x, const Dims& indices, int axis, Evaluation& evaluation);

// For the `_nd` forms: the length of an index tuple, which addresses the axes after `batch_dims`.
int TupleLength(const Dims& x, const Dims& indices, int batch_dims);

}  // namespace tiebreak
