// Between coordinates and row-major offsets. The kernels have their own arithmetic for this.
#pragma once

#include <cstdint>

#include "core/dims.h"

namespace tiebreak {

inline int64_t Ravel(const Dims& coords, const Dims& shape) {
  int64_t offset = 0;
  for (int axis = 0; axis < shape.size(); ++axis) offset = offset * shape[axis] + coords[axis];
  return offset;
}

inline Dims Unravel(int64_t offset, const Dims& shape) {
  Dims coords = shape;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    coords[axis] = offset % shape[axis];
    offset /= shape[axis];
  }
  return coords;
}

}  // namespace tiebreak
