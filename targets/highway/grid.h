// Grids of element offsets, and walking them in row-major order.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <optional>

#include "core/tensor.h"

namespace tiebreak::highway {

// Bit i stands for axis i.
using AxisMask = uint32_t;

inline int CheckedAxis(int64_t axis, int rank) {
  Require(-rank <= axis && axis < rank, "axis ", axis, " is out of range for rank ", rank);
  return static_cast<int>((axis + rank) % rank);
}

// An absent list means every axis.
AxisMask CheckedAxes(const std::optional<Dims>& axes, int rank);

// The axes of `shape` that an extent of 1, or a missing one, marks as reduced in `offsets`.
AxisMask MarkedAxes(const Dims& shape, const Dims& offsets);

// The offsets origin + sum(coordinate * stride).
struct Grid {
  Dims extents;
  Dims strides;
  int64_t origin = 0;

  static Grid RowMajor(const Dims& shape) { return {shape, RowMajorStrides(shape)}; }
  // Offsets count from the lowest address of the tensor, so none is negative. A stride that is
  // never taken becomes 0.
  static Grid Of(const Tensor& tensor);

  // Some of the axes, as a grid that starts at 0.
  Grid Axes(AxisMask wanted) const;
  Grid Axes(int first, int last) const { return Axes((1U << last) - (1U << first)); }
  Grid StartingAt(int64_t start) const { return {extents, strides, start}; }
  // The same offsets in the same order, with as few axes as possible but at least one.
  Grid Merged() const;

  int64_t size() const { return ElementCount(extents); }
  // The coordinates of its `number`th offset.
  Dims CoordsAt(int64_t number) const;
  int64_t OffsetOf(const Dims& coords) const {
    return std::inner_product(coords.begin(), coords.end(), strides.begin(), origin);
  }
};

// Gives a grid's offsets in order, and starts again after the last.
class Walk {
 public:
  explicit Walk(const Grid& grid) : grid_(grid.Merged()), offset_(grid.origin) {}

  // The offsets that can be taken as one evenly spaced run.
  int64_t run_left() const { return grid_.extents.back() - at_[grid_.extents.size() - 1]; }
  int64_t run_length() const { return grid_.extents.back(); }
  int64_t run_stride() const { return grid_.strides.back(); }

  // Takes up to `run_left()` offsets, and returns the first.
  int64_t Take(int64_t count = 1) {
    const int64_t first = offset_;
    for (int axis = grid_.extents.size() - 1; axis >= 0; --axis, count = 1) {
      at_[axis] += count;
      offset_ += count * grid_.strides[axis];
      if (at_[axis] < grid_.extents[axis]) break;
      offset_ -= at_[axis] * grid_.strides[axis];
      at_[axis] = 0;
    }
    return first;
  }

  void Fill(int64_t* offsets, int64_t count) {
    const int64_t stride = run_stride();
    while (count > 0) {
      const int64_t run = std::min(count, run_left());
      int64_t offset = Take(run);
      for (int64_t i = 0; i < run; ++i, offset += stride) offsets[i] = offset;
      offsets += run;
      count -= run;
    }
  }

 private:
  Grid grid_;
  std::array<int64_t, Dims::kCapacity> at_{};
  int64_t offset_;
};

// Calls `visit(first, count)` for consecutive parts of [0, total), none longer than `most`.
template <class Visitor>
void ForEachPart(int64_t total, int64_t most, const Visitor& visit) {
  for (int64_t first = 0; first < total; first += most) visit(first, std::min(most, total - first));
}

}  // namespace tiebreak::highway
