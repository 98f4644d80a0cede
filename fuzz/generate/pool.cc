// argmax_pool, sample and desample.
#include <algorithm>

#include "fuzz/generate/common/indices.h"
#include "fuzz/generate/common/layouts.h"
#include "fuzz/generate/common/shapes.h"
#include "fuzz/generate/common/values.h"
#include "reference/semantics/windows.h"

namespace tiebreak::generate {
namespace {

constexpr int kFirstSpatialAxis = 2;

struct AxisGeometry {
  int64_t window = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t before = 0;
  int64_t after = 0;

  int64_t reach() const { return (window - 1) * dilation + 1; }
  int64_t Outputs(int64_t extent) const { return (before + extent + after - reach()) / stride + 1; }
};

// Each is drawn on its own, then cut back until the window fits and the visits per element are
// within `work`.
AxisGeometry DrawAxis(Context& in, int64_t extent, bool padded, int64_t& work) {
  Draw& draw = in.attrs;
  AxisGeometry axis;
  axis.window = draw.OneIn(8) ? draw.Pick<int64_t>({extent, DrawExtent(in.extents, extent)})
                              : draw.Pick({1, 2, 2, 2, 3, 3, 4, 5});
  axis.window = std::max<int64_t>(axis.window, 1);
  if (in.Supports(Attr::kStride)) axis.stride = draw.Pick<int64_t>({1, 1, 2, 2, 3, axis.window});
  if (in.Supports(Attr::kDilation)) axis.dilation = draw.Pick({1, 1, 1, 2, 2, 3});
  if (padded) {
    const int64_t most = std::min<int64_t>(draw.OneIn(6) ? axis.reach() : axis.window / 2, 6);
    axis.before = draw.Between(0, most);
    axis.after = draw.OneIn(2) ? axis.before : draw.Between(0, most);
  }
  const int64_t span = std::max<int64_t>(axis.before + extent + axis.after, 1);
  if (axis.reach() > span) axis.window = (span - 1) / axis.dilation + 1;
  if (axis.window > work * axis.stride) {
    if (in.Supports(Attr::kStride) && axis.window > 5) axis.stride = axis.window;
    axis.window = std::min(axis.window, work * axis.stride);
  }
  work = std::max<int64_t>(work * axis.stride / std::max(axis.window, axis.stride), 1);
  return axis;
}

void DrawGeometry(Context& in, const Dims& shape, int first_pooled, Attrs& attrs) {
  const bool automatic = !in.Supports(Attr::kPadding) || in.attrs.OneIn(8);
  const bool unpadded =
      automatic || in.attrs.OneIn(3) ||
      (attrs.pool_index != PoolIndex::kWindow && attrs.border == Border::kConstant);
  int64_t work = in.room > 4096 ? 4 : 12;
  int64_t size = ElementCount(shape);
  for (int i = 0; i < shape.size(); ++i) {
    const bool padded =
        !unpadded && size / std::max<int64_t>(shape[i], 1) * (shape[i] + 12) <= 4 * in.limit;
    const AxisGeometry axis =
        i < first_pooled ? AxisGeometry{} : DrawAxis(in, shape[i], padded, work);
    if (shape[i] > 0) size = size / shape[i] * std::max(shape[i], axis.Outputs(shape[i]));
    attrs.window.push_back(axis.window);
    if (in.Supports(Attr::kStride)) attrs.stride.push_back(axis.stride);
    if (in.Supports(Attr::kDilation)) attrs.dilation.push_back(axis.dilation);
    if (automatic) continue;
    attrs.padding.before.push_back(axis.before);
    attrs.padding.after.push_back(axis.after);
  }
}

Attrs DrawModes(Context& in) {
  Attrs attrs;
  if (in.Supports(Attr::kPoolIndex)) {
    const Choice choice = in.attrs.Pick(in.rules[Rule::kPoolIndex]);
    attrs.pool_index = choice == Choice::kWindow  ? PoolIndex::kWindow
                       : choice == Choice::kPlane ? PoolIndex::kPlane
                                                  : PoolIndex::kTensor;
  }
  if (!in.Supports(Attr::kBorder)) return attrs;
  attrs.border = attrs.pool_index == PoolIndex::kWindow
                     ? static_cast<Border>(in.attrs.Weighted({3, 3, 1, 1, 1}))
                     : static_cast<Border>(in.attrs.Weighted({0, 21, 1, 1, 1}));
  return attrs;
}

Tensor DrawPoolIndices(Context& in, const Attrs& attrs, const Windows& windows) {
  const Dims& output = windows.output();
  if (attrs.pool_index != PoolIndex::kWindow) {
    const int first = attrs.pool_index == PoolIndex::kPlane ? kFirstSpatialAxis : 0;
    const int64_t extent = ElementCount(windows.input().From(first));
    const Tensor positions = DrawPositions(in, ElementCount(output.Sub(0, first)),
                                           ElementCount(output.From(first)), extent);
    return AsIndices(in, positions.Reshaped(output), {extent});
  }
  const int64_t cells = ElementCount(attrs.window);
  const Tensor positions = DrawPositions(in, 1, ElementCount(output), cells).Reshaped(output);
  if (attrs.border != Border::kIgnore) return AsIndices(in, positions, {cells});
  // An ignored border cannot be pointed at, so such an index moves on to the next cell inside.
  for (const Dims& at : Coordinates(output)) {
    int64_t cell = positions.At(at).ToInt();
    for (int64_t tries = cells; tries > 0 && !windows.Source(at, Unravel(cell, attrs.window));
         --tries) {
      cell = (cell + 1) % cells;
    }
    positions.Set(at, Scalar::FromInt(DType::kI64, cell));
  }
  return AsIndices(in, positions, {cells});
}

}  // namespace

Decoded PoolRecipe(Context& in) {
  Case c{in.op, DrawModes(in)};
  // Batch and channel axes come first, as most systems have it, or every axis is pooled.
  const PoolIndex index = c.attrs.pool_index;
  const bool planes =
      index == PoolIndex::kPlane || !in.attrs.OneIn(index == PoolIndex::kWindow ? 2 : 8);
  const int rank = planes ? kFirstSpatialAxis + 1 + in.attrs.Weighted({3, 4, 1}) : DrawRank(in, 0);
  const int first_pooled = planes ? kFirstSpatialAxis : 0;
  const Dims shape = DrawShape(in, rank, Dims::Iota(rank).From(first_pooled));
  DrawGeometry(in, shape, first_pooled, c.attrs);
  if (in.op == Op::kArgmaxPool) {
    const Tensor rows = DrawRows(in.values, in.dtype, ElementCount(shape.Sub(0, rank - 1)),
                                 rank > 0 ? shape.back() : 1, Direction::kMax);
    c.inputs = {LayOut(in.layouts, rows.Reshaped(shape))};
    return {c};
  }
  const bool desample = in.op == Op::kDesample;
  Windows windows(shape, c.attrs);
  if (desample) {
    const Dims implied = Windows::DefaultInput(windows.output(), c.attrs);
    const bool usable = std::ranges::all_of(implied, [](int64_t extent) { return extent > 0; }) &&
                        ElementCount(implied) <= in.limit;
    if (in.Supports(Attr::kShape) && (!usable || !in.attrs.OneIn(4))) c.attrs.shape = shape;
    if (!c.attrs.shape) {
      // Without padding, the implied input has no negative extent.
      const Dims none = in.Supports(Attr::kPadding) ? Dims::Filled(rank, 0) : Dims{};
      if (!usable) c.attrs.padding = {none, none};
      windows = Windows(Windows::DefaultInput(windows.output(), c.attrs), c.attrs);
    }
  }
  const Dims& data = desample ? windows.output() : shape;
  const Tensor x = desample && in.values.OneIn(2) ? DrawIntegers(in.values, in.dtype, data, 1, 9)
                                                  : DrawPayload(in.values, in.dtype, data);
  c.inputs = {LayOut(in.layouts, x), DrawPoolIndices(in, c.attrs, windows)};
  return {c};
}

}  // namespace tiebreak::generate
