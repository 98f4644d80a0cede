#include "fuzz/generate/common/layouts.h"

#include <algorithm>

namespace tiebreak::generate {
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

Placement DrawPlacement(Draw& draw) {
  enum Where : uint8_t { kAligned, kAtPageEnd, kOffByOne, kAnywhere };
  switch (draw.Weighted<Where>({{kAligned, 3}, {kAtPageEnd, 3}, {kOffByOne, 1}, {kAnywhere, 1}})) {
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

}  // namespace

Tensor LayOut(Draw& draw, const Tensor& values, bool may_broadcast) {
  const Placement placement = DrawPlacement(draw);
  const Dims strides = draw.Below(16) < 9 ? RowMajorStrides(values.shape())
                                          : DrawStrides(draw, values.shape(), may_broadcast);
  Tensor laid = strides == values.strides()                  ? values
                : strides == RowMajorStrides(values.shape()) ? values.Reshaped(values.shape())
                                                             : values.CopyWithStrides(strides);
  laid.set_placement(placement);
  return laid;
}

}  // namespace tiebreak::generate
