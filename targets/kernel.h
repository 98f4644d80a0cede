// A kernel computes cases in this process, into memory that its caller provides.
#pragma once

#include <functional>

#include "core/case.h"

namespace tiebreak {

// Gives an uninitialised row-major tensor for a result or for scratch.
using Allocate = std::function<Tensor(DType, const Dims&)>;

// Calls `allocate` for each result, fills those and returns them. Refuses by throwing InvalidCase.
using Kernel = std::function<Tensors(const Case&, const Allocate&)>;

inline Tensor AllocateOnHeap(DType dtype, const Dims& shape) {
  return Tensor::Uninitialized(dtype, shape);
}

}  // namespace tiebreak
