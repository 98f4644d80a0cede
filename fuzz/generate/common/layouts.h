// Strides and placement in memory.
#pragma once

#include "core/tensor.h"
#include "fuzz/generate/common/draw.h"

namespace tiebreak::generate {

// `values` as row-major, permuted, stepped, padded or reversed, at any alignment. With
// `may_broadcast` an axis may also get stride 0, which repeats its last slice.
Tensor LayOut(Draw& draw, const Tensor& values, bool may_broadcast = true);

}  // namespace tiebreak::generate
