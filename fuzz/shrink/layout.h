// The pattern of a tensor's strides, apart from its extents, so that it survives a change of shape.
#pragma once

#include "core/tensor.h"

namespace tiebreak {

struct Layout {
  static Layout Of(const Tensor& tensor);
  // A copy of `values`, which has the rank that the layout was taken from.
  Tensor Apply(const Tensor& values) const;
  bool operator==(const Layout&) const = default;

  // Each axis has stride `step * span + pad`, where `span` is what the faster axes cover.
  Dims order;  // From the fastest axis to the slowest.
  Dims step;   // Negative if reversed, and 0 if broadcast.
  Dims pad;
  Placement placement;
};

inline Tensor InLayoutOf(const Tensor& model, const Tensor& values) {
  return Layout::Of(model).Apply(values);
}

}  // namespace tiebreak
