// The parts of the pooling reference that the judge needs too.
#pragma once

#include <cstdint>
#include <vector>

#include "reference/semantics/evaluation.h"
#include "reference/semantics/scatter.h"
#include "reference/semantics/windows.h"

namespace tiebreak {

inline constexpr Ops kMaxPoolOps{Op::kArgmaxPool, Op::kMaxPool};

// The shape that the windows slide over: that of x, or of the result for desample.
Dims PooledInput(const Case& c);

// The cells of one window that compete, in row-major order, and the index that names each.
struct WindowCells {
  Tensor values;
  std::vector<int64_t> indices;
};
WindowCells CellsAt(const Case& c, const Windows& windows, const Dims& at);

// desample is a scatter that adds into zeros.
Scatter ResolveDesample(const Case& c, Evaluation& evaluation);

}  // namespace tiebreak
