#include "fuzz/shrink/layout.h"

#include <algorithm>

#include "fuzz/shrink/shrinker.h"

namespace tiebreak {
namespace {

Layout RowMajor(int rank, Placement placement) {
  Layout layout{Dims::Iota(rank), Dims::Filled(rank, 1), Dims::Filled(rank, 0), placement};
  std::ranges::reverse(layout.order);
  return layout;
}

void ShrinkLayout(Shrinker& shrinker, size_t operand) {
  const auto attempt = [&](const auto& edit, Traits may_gain = {}) {
    const Tensor input = shrinker.best().inputs[operand];
    Layout layout = Layout::Of(input);
    edit(layout);
    if (layout == Layout::Of(input)) return;
    const Tensor laid = layout.Apply(input);
    // Some edits come to nothing, as on an axis of extent 1.
    if (laid.strides() == input.strides() && laid.placement() == input.placement()) return;
    shrinker.TryEdit([&](Case& c) { c.inputs[operand] = laid; }, may_gain);
  };
  const int rank = shrinker.best().inputs[operand].rank();
  attempt([&](Layout& layout) { layout = RowMajor(rank, {}); });
  attempt([](Layout& layout) { layout.placement = {}; });
  attempt(
      [](Layout& layout) { layout.placement.misalign = std::min(layout.placement.misalign, 1); });
  // The end of a page may matter only for the misaligned start that it brings.
  if (shrinker.best().inputs[operand].placement().at_page_end)
    attempt([](Layout& layout) { layout.placement = {.misalign = 1}; }, {Trait::kMisaligned});
  attempt([&](Layout& layout) { layout = RowMajor(rank, layout.placement); });
  if (shrinker.large()) return;
  attempt([&](Layout& layout) { layout.order = RowMajor(rank, {}).order; });
  for (int axis = 0; axis < rank; ++axis) {
    attempt([&](Layout& layout) { layout.step[axis] = 1; });
    attempt([&](Layout& layout) { layout.pad[axis] = 0; });
    attempt(
        [&](Layout& layout) { layout.step[axis] = std::clamp<int64_t>(layout.step[axis], -1, 2); });
  }
}

}  // namespace

Layout Layout::Of(const Tensor& tensor) {
  Layout layout = RowMajor(tensor.rank(), tensor.placement());
  const Dims& strides = tensor.strides();
  if (strides == RowMajorStrides(tensor.shape())) return layout;
  std::ranges::stable_sort(layout.order, {}, [&](int64_t axis) {
    return std::pair(std::abs(strides[axis]), tensor.shape()[axis] > 1);
  });
  int64_t span = 1;
  for (const int64_t axis : layout.order) {
    const int64_t stride = std::abs(strides[axis]);
    layout.step[axis] =
        stride == 0 ? 0 : std::max<int64_t>(stride / span, 1) * (strides[axis] / stride);
    layout.pad[axis] = stride > span ? stride % span : 0;
    if (stride != 0) span = stride * std::max<int64_t>(tensor.shape()[axis], 1);
  }
  return layout;
}

Tensor Layout::Apply(const Tensor& values) const {
  Dims strides = order;
  int64_t span = 1;
  for (const int64_t axis : order) {
    const int64_t stride = step[axis] == 0 ? 0 : std::abs(step[axis]) * span + pad[axis];
    strides[axis] = step[axis] < 0 ? -stride : stride;
    if (stride != 0) span = stride * std::max<int64_t>(values.shape()[axis], 1);
  }
  Tensor laid = strides == values.strides() ? values : values.CopyWithStrides(strides);
  laid.set_placement(placement);
  return laid;
}

void ShrinkLayouts(Shrinker& shrinker) {
  for (size_t i = 0; i < shrinker.best().inputs.size(); ++i) ShrinkLayout(shrinker, i);
}

}  // namespace tiebreak
