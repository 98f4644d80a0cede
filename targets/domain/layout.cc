#include "targets/domain/layout.h"

#include <algorithm>
#include <cstdlib>

namespace tiebreak {
namespace {

// Unless each axis steps past all that the quicker ones span.
bool MayOverlap(const Tensor& tensor) {
  const auto step = [&](int64_t axis) { return std::abs(tensor.strides()[axis]); };
  Dims axes = Dims::Iota(tensor.rank());
  std::ranges::sort(axes, {}, step);
  int64_t spanned = 0;
  for (const int64_t axis : tensor.size() > 0 ? axes : Dims{}) {
    if (tensor.shape()[axis] > 1 && step(axis) <= spanned) return true;
    spanned += step(axis) * (tensor.shape()[axis] - 1);
  }
  return false;
}

// Those of `tensor` if they are allowed.
Dims AllowedStrides(OperandLayout layout, const Tensor& tensor, int64_t gap) {
  if (!layout.MayOverlap() && MayOverlap(tensor)) return RowMajorStrides(tensor.shape());
  const LayoutLimit limit = layout.limit;
  Dims strides = tensor.strides();
  const int last = tensor.rank() - 1;
  if (limit == LayoutLimit::kAny) return strides;
  if (limit >= LayoutLimit::kNonOverlapping) {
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

bool Allows(OperandLayout layout, const Tensor& tensor) {
  return AllowedStrides(layout, tensor, 1) == tensor.strides();
}

Tensor WithinLayout(OperandLayout layout, const Tensor& tensor, int64_t gap) {
  const Dims strides = AllowedStrides(layout, tensor, gap);
  if (strides == tensor.strides()) return tensor;
  Tensor laid = tensor.CopyWithStrides(strides);
  laid.set_placement(tensor.placement());
  return laid;
}

}  // namespace tiebreak
