#include "fuzz/generate/common/layouts.h"

#include <algorithm>

#include "fuzz/generate/families.h"

namespace tiebreak {

EnumSet<LayoutKind> KindsAllowedBy(OperandLayout layout) {
  using enum LayoutKind;
  constexpr std::array kLastAllowed{kContiguous, kOddPitch, kStepped, kStepped, kReversedLast};
  const auto kinds = EnumSet<LayoutKind>::UpTo(kLastAllowed[static_cast<size_t>(layout.limit)]);
  return layout.MayOverlap() ? kinds : kinds - EnumSet{kBroadcast, kBroadcastLast};
}

EnumSet<LayoutKind> LayoutsOf(const Tensor& tensor) {
  using enum LayoutKind;
  if (tensor.IsRowMajor()) return {kContiguous};
  EnumSet<LayoutKind> kinds;
  int64_t spanned = 0;  // By the later axes.
  for (int axis = tensor.rank() - 1; axis >= 0; --axis) {
    if (tensor.shape()[axis] < 2) continue;
    const int64_t step = std::abs(tensor.strides()[axis]);
    const bool last = axis == tensor.rank() - 1;
    kinds.AddIf(tensor.strides()[axis] < 0, last ? kReversedLast : kReversed);
    kinds.AddIf(step == 0, last ? kBroadcastLast : kBroadcast);
    kinds.AddIf(step > 0 && step < spanned, kPermuted);
    kinds.AddIf(step > std::max<int64_t>(spanned, 1), last            ? kStepped
                                                      : step % 2 == 0 ? kPadded
                                                                      : kOddPitch);
    spanned = std::max(spanned, step * tensor.shape()[axis]);
  }
  return kinds.Has(kPermuted) ? kinds - EnumSet{kPadded, kOddPitch, kStepped} : kinds;
}

namespace generate {
namespace {

// Gaps multiply the footprint, so they stop at this many elements.
constexpr int64_t kMostWithGaps = int64_t{1} << 23;

Dims DrawStrides(Draw& draw, const Dims& shape, bool may_broadcast) {
  // Each departure comes alone about as often as with others.
  enum Departure : uint8_t { kPermuted, kGaps, kReversed, kBroadcast, kMixed };
  const auto chosen = draw.Weighted<Departure>(
      {{kPermuted, 5}, {kGaps, 4}, {kReversed, 3}, {kBroadcast, 1}, {kMixed, 3}});
  const auto has = [&](Departure one) {
    return chosen == one || (chosen == kMixed && draw.OneIn(2));
  };
  Dims order = Dims::Iota(shape.size());  // From the fastest axis to the slowest.
  if (!has(kPermuted)) {
    std::ranges::reverse(order);
  } else if (shape.size() > 2 && draw.OneIn(2)) {
    // Channels last: axis 1 is the fastest, and the others keep their order.
    std::ranges::reverse(order);
    order = Dims{1} + order.Without(shape.size() - 2);
  } else if (draw.OneIn(2)) {
    order = draw.Shuffled(order);
  }
  const bool gaps = has(kGaps);
  const bool reversed = has(kReversed);
  const bool broadcast = has(kBroadcast) && may_broadcast;
  const int64_t size = std::max<int64_t>(ElementCount(shape), 1);
  int64_t spare = std::min(kMostWithGaps, 8 * size + 64) / size;

  Dims strides = shape;
  int64_t stride = 1;
  for (const int64_t axis : order) {
    const auto affected = [&] { return shape.size() == 1 || draw.OneIn(2); };
    if (gaps && spare >= 3 && affected()) {
      stride = draw.OneIn(2) ? stride * draw.Between(2, 3) : stride + draw.Between(1, 2);
      spare /= 3;
    }
    strides[axis] = broadcast && affected() ? 0 : reversed && affected() ? -stride : stride;
    if (strides[axis] != 0) stride *= std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

Placement DrawPlacement(Context& in, uint8_t pin) {
  using enum PlacementKind;
  Draw& draw = in.layouts;
  const auto drawn = draw.Weighted<PlacementKind>(
      {{kAligned, 3}, {kAtPageEnd, 3}, {kOffByOne, 1}, {kAnywhere, 1}});
  const auto kind =
      Pins::Fixed<PlacementKind>(pin, Pins::Of(kAnywhere)).value_or(in.plain() ? kAligned : drawn);
  switch (in.domain.aligned ? kAligned : kind) {
    case kAligned:
      return {};
    case kAtPageEnd:
      return {.at_page_end = true};
    case kOffByOne:
      return {.misalign = 1};
    case kAnywhere:
      break;
  }
  return {.misalign = static_cast<int>(draw.Between(1, kMaxMisalign))};
}

// Only feature maps and the like are often in another order.
LayoutKind DrawWorkloadLayout(Context& in, Role role) {
  using enum LayoutKind;
  const bool maps = in.workload->sizes.inner > 1 && UsageOf(in.op).counted != Counted::kIndices;
  const auto kind = in.layouts.Weighted<LayoutKind>({{kContiguous, role == Role::kData ? 20 : 80},
                                                     {kPadded, 4},
                                                     {kOddPitch, 1},
                                                     {kPermuted, maps ? 14 : 2},
                                                     {kBroadcast, 1},
                                                     {kBroadcastLast, 1},
                                                     {kStepped, 1},
                                                     {kReversed, 2},
                                                     {kReversedLast, 1}});
  return in.plain() ? kContiguous : kind;
}

Dims DrawLayout(Context& in, uint8_t pin, size_t operand, const Tensor& values) {
  const Role role = Info(in.op).operands[operand].role;
  const Dims& shape = values.shape();
  const bool may_broadcast = role != Role::kIndex || in.indices_may_repeat;
  std::optional<LayoutKind> kind =
      Pins::Fixed<LayoutKind>(pin, Pins::Of(LayoutKind::kReversedLast));
  // Indices that their family has expanded stay so.
  if (!kind && role == Role::kIndex && values.strides().Has(0)) return values.strides();
  if (!kind && in.workload) kind = DrawWorkloadLayout(in, role);
  if (!kind)
    return in.layouts.Below(16) < 9 ? RowMajorStrides(shape)
                                    : DrawStrides(in.layouts, shape, may_broadcast);
  const bool allowed =
      KindsAllowedBy(in.domain.layouts[operand]).Has(*kind) &&
      (may_broadcast || (kind != LayoutKind::kBroadcast && kind != LayoutKind::kBroadcastLast));
  return StridesOf(in.layouts, allowed ? *kind : LayoutKind::kContiguous, shape);
}

}  // namespace

Dims StridesOf(Draw& draw, LayoutKind kind, const Dims& shape) {
  Dims strides = RowMajorStrides(shape);
  if (ElementCount(shape) < 2 || kind == LayoutKind::kContiguous) return strides;
  const int last = shape.size() - 1;
  Dims earlier;
  for (int axis = 0; axis < last; ++axis) {
    if (shape[axis] > 1) earlier.push_back(axis);
  }
  const bool along_last =
      earlier.empty() || kind == LayoutKind::kReversedLast || kind == LayoutKind::kBroadcastLast;
  const int64_t axis = along_last ? last : earlier[draw.OneIn(4) ? draw.Below(earlier.size()) : 0];
  if (kind >= LayoutKind::kReversed) return strides.With(axis, -strides[axis]);
  if (kind == LayoutKind::kBroadcast || kind == LayoutKind::kBroadcastLast)
    return RowMajorStrides(shape.With(axis, 1)).With(axis, 0);
  if (kind == LayoutKind::kPermuted) {
    if (last < 2) return last == 0 ? strides : Dims{1, shape[0]};
    const Dims stored = RowMajorStrides(shape.Without(1) + Dims{shape[1]});
    return Dims{stored[0], 1} + stored.Sub(1, last);
  }
  if (kind == LayoutKind::kStepped && ElementCount(shape) <= kMostWithGaps)
    return RowMajorStrides(shape.With(last, 2 * shape[last])).With(last, 2);
  if (kind == LayoutKind::kOddPitch)
    return RowMajorStrides(shape.With(last, (shape[last] + 1) | 1));
  // The pitch is the next multiple of a vector or a tile, which adds no more than the row has.
  const auto unit =
      std::min(draw.Pick<int64_t>({64, 64, 128, 256}), int64_t{1} << BitWidth(shape[last] / 2));
  return RowMajorStrides(shape.With(last, (shape[last] / unit + 1) * unit));
}

void LayOut(Context& in, const Pins& pins, Case& c) {
  for (size_t i = 0; i < c.inputs.size(); ++i) {
    Tensor& input = c.inputs[i];
    const Placement placement = DrawPlacement(in, pins.placement);
    const Dims strides = DrawLayout(in, pins.layouts.at(i), i, input);
    if (strides != input.strides()) {
      input = strides == RowMajorStrides(input.shape()) ? input.Reshaped(input.shape())
                                                        : input.CopyWithStrides(strides);
    }
    const int64_t width = input.rank() > 0 ? input.shape().back() : 0;
    const auto gap = in.layouts.Pick<int64_t>({1, 2, 3, 8, 16 - width % 16, 64 - width % 64});
    // Wide gaps between narrow rows would multiply the footprint.
    input = WithinLayout(in.domain.layouts[i], input, std::min(gap, 4 * width + 1));
    input.set_placement(placement);
  }
}

}  // namespace generate
}  // namespace tiebreak
