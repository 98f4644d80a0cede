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

// The offset of each row-major position of a shape under some strides. It builds no coordinates,
// and divides only where the elements are not evenly spaced.
class Spacing {
 public:
  Spacing() = default;
  Spacing(const Dims& shape, const Dims& strides) {
    for (int axis = 0; axis < shape.size() && !shape.Has(0); ++axis) {
      if (shape[axis] == 1) continue;
      const int last = extents_.size() - 1;
      if (extents_[last] == 1 || strides_[last] == strides[axis] * shape[axis]) {
        extents_[last] *= shape[axis];
        strides_[last] = strides[axis];
      } else {
        extents_.push_back(shape[axis]);
        strides_.push_back(strides[axis]);
      }
    }
  }

  int64_t operator[](int64_t position) const {
    int64_t offset = 0;
    for (int axis = extents_.size() - 1; axis > 0; --axis) {
      offset += position % extents_[axis] * strides_[axis];
      position /= extents_[axis];
    }
    return offset + position * strides_[0];
  }

 private:
  Dims extents_{1};
  Dims strides_{0};
};

}  // namespace tiebreak
