// A shape cut into subspans: one for each position on the kept axes, covering the reduced ones.
#pragma once

#include <cstdint>
#include <optional>

#include "core/dims.h"
#include "core/tensor.h"
#include "reference/semantics/ravel.h"

namespace tiebreak {

struct Subspans {
  Dims shape;    // [7,3,5,2] over axes [0,2,3] ...
  Dims starts;   // ... has [1,3,1,1] subspans ...
  Dims extents;  // ... of shape [7,1,5,2].

  // `axes` are normalised.
  static Subspans Over(const Dims& shape, const Dims& axes) {
    Subspans spans{shape, shape, Dims::Filled(shape.size(), 1)};
    for (const int64_t axis : axes) {
      spans.starts[axis] = 1;
      spans.extents[axis] = shape[axis];
    }
    return spans;
  }

  // An extent of 1 in `offsets` marks a reduced axis; missing trailing extents count as 1.
  static Subspans MarkedBy(const Dims& shape, const Dims& offsets) {
    Require(offsets.size() <= shape.size(), "offsets of shape ", offsets, " have more axes than ",
            shape);
    Dims axes;
    for (int axis = 0; axis < shape.size(); ++axis) {
      const int64_t extent = axis < offsets.size() ? offsets[axis] : 1;
      Require(extent == 1 || extent == shape[axis], "offsets of shape ", offsets, " do not fit ",
              shape, " on axis ", axis);
      if (extent == 1) axes.push_back(axis);
    }
    return Over(shape, axes);
  }

  int64_t count() const { return ElementCount(starts); }
  int64_t length() const { return ElementCount(extents); }

  // Subspans are numbered in row-major order.
  Tensor Of(const Tensor& x, int64_t subspan) const {
    return x.Slice(Unravel(subspan, starts), extents);
  }

  // Calls `visit(subspan, view)` for each in turn.
  void ForEach(const Tensor& x, const auto& visit) const;

  Dims CoordsOf(int64_t subspan, int64_t local) const {
    Dims coords = Unravel(subspan, starts);
    const Dims step = Unravel(local, extents);
    for (int axis = 0; axis < shape.size(); ++axis) coords[axis] += step[axis];
    return coords;
  }

  // The local offset of `coords`, if they lie in that subspan.
  std::optional<int64_t> LocalOf(int64_t subspan, const Dims& coords) const {
    Dims step = coords;
    const Dims start = Unravel(subspan, starts);
    for (int axis = 0; axis < shape.size(); ++axis) {
      step[axis] -= start[axis];
      if (step[axis] < 0 || step[axis] >= extents[axis]) return std::nullopt;
    }
    return Ravel(step, extents);
  }
};

// Between local and global offsets, for many elements of one shape.
class OffsetMap {
 public:
  explicit OffsetMap(const Subspans& spans)
      : starts_(spans.starts, RowMajorStrides(spans.shape)),
        steps_(spans.extents, RowMajorStrides(spans.shape)) {
    Dims strides = RowMajorStrides(spans.extents);
    for (int axis = 0; axis < strides.size(); ++axis) {
      if (spans.extents[axis] == 1) strides[axis] = 0;
    }
    locals_ = {spans.shape, strides};
  }

  int64_t Global(int64_t subspan, int64_t local) const { return starts_[subspan] + steps_[local]; }
  // Nothing, if `global` names an element of another subspan.
  std::optional<int64_t> Local(int64_t subspan, int64_t global) const {
    const int64_t local = locals_[global];
    return Global(subspan, local) == global ? std::optional(local) : std::nullopt;
  }

 private:
  Spacing starts_;
  Spacing steps_;
  Spacing locals_;
};

// The subspans of a tensor, which must outlive it, seen through one view that moves. So a row costs
// a few instructions, and stays valid only until the next is asked for.
class RowCursor {
 public:
  RowCursor(const Tensor& tensor, const Subspans& spans)
      : RowCursor(tensor, spans.starts, spans.extents, tensor.strides()) {}
  // The runs along `axis`, each of rank 1. Those of an absent tensor are absent.
  RowCursor(const Tensor& tensor, int axis) {
    if (!tensor.present()) return;
    *this = {
        tensor, tensor.shape().With(axis, 1), {tensor.shape()[axis]}, {tensor.strides()[axis]}};
  }

  const Tensor& operator[](int64_t row) const {
    view_.MoveTo(origin_ + starts_[row] * SizeOf(view_.dtype()));
    return view_;
  }

 private:
  RowCursor(const Tensor& tensor, const Dims& starts, const Dims& extents, const Dims& strides)
      : origin_(tensor.origin()), view_(tensor.dtype(), extents, strides, origin_) {
    if (tensor.size() > 0) starts_ = {starts, tensor.strides()};
  }

  std::byte* origin_ = nullptr;
  Spacing starts_;
  mutable Tensor view_ = Tensor::Absent();
};

void Subspans::ForEach(const Tensor& x, const auto& visit) const {
  const RowCursor rows(x, *this);
  for (int64_t subspan = 0, end = count(); subspan < end; ++subspan) visit(subspan, rows[subspan]);
}

// The `row`th run along `axis`, as a view of rank 1 that `tensor` must outlive.
inline Tensor RowOf(const Tensor& tensor, int axis, int64_t row) {
  return RowCursor(tensor, axis)[row];
}

}  // namespace tiebreak
