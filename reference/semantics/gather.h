// The shape rules that gathering and scattering have in common.
#pragma once

#include "reference/semantics/evaluation.h"
#include "reference/semantics/ravel.h"

namespace tiebreak {

// For gather_elements and scatter_elements: the row-major position in x that each index names.
class ElementIndices {
 public:
  // `indices` must outlive it, have the rank of x, and be no larger off `axis`.
  ElementIndices(const Dims& x, const Tensor& indices, int axis, Evaluation& evaluation);

  // That of the `n`th index, or kNowhere.
  int64_t Resolve(int64_t n, Evaluation& evaluation) const {
    const auto index = evaluation.Resolve(indices_.Flat(n), extent_);
    return index ? off_axis_[n] + *index * stride_ : kNowhere;
  }

 private:
  const Tensor& indices_;
  int64_t extent_;
  int64_t stride_;
  Spacing off_axis_;
};

// For the `_nd` forms: the length of an index tuple, which addresses the axes after `batch_dims`.
int TupleLength(const Dims& x, const Dims& indices, int batch_dims);

}  // namespace tiebreak
