#include "targets/domain/layout.h"

#include <algorithm>
#include <cstdlib>

namespace tiebreak {
namespace {

// Those of `tensor` if they are allowed.
Dims AllowedStrides(LayoutLimit limit, const Tensor& tensor, int64_t gap) {
  Dims strides = tensor.strides();
  const int last = tensor.rank() - 1;
  if (limit == LayoutLimit::kAny) return strides;
  if (limit == LayoutLimit::kPositive) {
    for (int64_t& stride : strides) stride = std::abs(stride);
    return strides;
  }
  const Dims& shape = tensor.shape();
  if (limit == LayoutLimit::kContiguous || last < 1) return RowMajorStrides(shape);
  const Dims at_own_pitch =
      RowMajorStrides(shape.With(last, std::max(strides[last - 1], shape[last])));
  return strides == at_own_pitch ? strides : RowMajorStrides(shape.With(last, shape[last] + gap));
}

}  // namespace

bool Allows(LayoutLimit limit, const Tensor& tensor) {
  return AllowedStrides(limit, tensor, 1) == tensor.strides();
}

Tensor WithinLayout(LayoutLimit limit, const Tensor& tensor, int64_t gap) {
  const Dims strides = AllowedStrides(limit, tensor, gap);
  if (strides == tensor.strides()) return tensor;
  Tensor laid = tensor.CopyWithStrides(strides);
  laid.set_placement(tensor.placement());
  return laid;
}

}  // namespace tiebreak
