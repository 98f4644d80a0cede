// Long reductions whose answers are known without a pass of the reference.
#pragma once

#include <cstdint>

#include "fuzz/recipe/recipe.h"

namespace tiebreak::recipe {

inline constexpr int kMotifCount = 8;

// One row-major row of a single value, with an early and a late element planted. Each motif is a
// kind of value that a path for long rows tends to get wrong. `length` is at least 4.
Decoded MotifRow(Op op, DType dtype, int64_t length, int motif);

}  // namespace tiebreak::recipe
