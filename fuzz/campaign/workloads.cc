#include "fuzz/campaign/workloads.h"

#include <algorithm>
#include <cmath>

namespace tiebreak {
namespace {

constexpr int kMostTries = 400;

class SizeDrawer {
 public:
  SizeDrawer(Draw& draw, const SizeRange& range, double above, double most)
      : draw_(draw),
        range_(range),
        usage_(range.usage()),
        above_(above),
        most_seconds_(most),
        most_(static_cast<int64_t>(1e9 * most / usage_.cost.element) + 1) {}

  Sizes Usual() {
    const std::optional<Sizes> model = draw_.Below(5) < 2 ? OfModel() : std::nullopt;
    return model ? *model : Spread(draw_.OneIn(4) ? AnyForm() : FormOfModel());
  }

 private:
  // Each order of size is as likely or, if `middling`, those in the middle are likelier.
  int64_t UpTo(int64_t most, bool middling = false) {
    const double share =
        middling ? (draw_.Fraction() + draw_.Fraction() + draw_.Fraction()) / 3 : draw_.Fraction();
    return std::min(
        static_cast<int64_t>(std::exp2(share * std::log2(static_cast<double>(most) + 1))), most);
  }

  bool TooLarge(const Sizes& sizes) const {
    return usage_.SecondsAt(sizes) > most_seconds_ || !range_.Fits(sizes);
  }
  bool Fits(const Sizes& sizes) const {
    return usage_.SecondsAt(sizes) > above_ && !TooLarge(sizes) &&
           (usage_.counted != Counted::kChosen || sizes.count <= sizes.length);
  }

  // A form is the most that each extent may be.
  Sizes AnyForm() {
    Sizes form = range_.most();
    for (const size_t i : Sizes::kExtents)
      form[i] = i != Sizes::kLength && draw_.OneIn(4) ? 1 : std::min(form[i], most_);
    return form;
  }
  Sizes FormOfModel() {
    const Sizes& model = usage_.models[draw_.Below(std::ssize(usage_.models))];
    Sizes form = range_.most();
    for (const size_t i : Sizes::kExtents) form[i] = model[i] == 1 ? 1 : std::min(form[i], most_);
    return form;
  }

  // No greater, and of a kind that layers have: a multiple of a vector or a tile, or just beside
  // one.
  int64_t Rounded(int64_t extent) {
    const auto unit = extent >= 64 ? draw_.Pick<int64_t>({8, 32, 64, 128, 128, 512})
                                   : draw_.Pick<int64_t>({4, 8, 16, 32});
    const int64_t multiple = extent >= unit ? extent / unit * unit : extent;
    const int64_t power = int64_t{1} << (BitWidth(extent) - 1);
    const int64_t beside = draw_.Pick({multiple, power}) + draw_.Pick({-1, 1});
    return std::clamp<int64_t>(
        draw_.Weighted<int64_t>({{extent, 4}, {multiple, 6}, {power, 1}, {beside, 2}}), 1, extent);
  }

  // Shares the size among the extents of the form. A fast path often needs all of them to be large.
  Sizes Spread(const Sizes& form) {
    const bool maps = usage_.counted == Counted::kChannels;
    const bool square = draw_.OneIn(2);
    const bool even = !draw_.OneIn(3);
    Sizes sizes;
    for (int tries = 0; tries < kMostTries && (tries == 0 || !Fits(sizes)); ++tries) {
      for (const size_t i : Sizes::kExtents) sizes[i] = form[i] > 1 ? UpTo(form[i], even) : 1;
      if (maps && even) {
        sizes = {UpTo(draw_.Pick({2, 4, 32})), UpTo(1500, true), 1, UpTo(2000, true)};
        sizes.inner = draw_.Between(sizes.length / 2 + 1, sizes.length * 3 / 2);
      }
      if (maps && square) sizes.inner = sizes.length;
    }
    while (TooLarge(sizes) && sizes != Sizes{}) {
      int64_t& extent = sizes[draw_.Below(Sizes::kExtents.size())];
      extent = (extent + 1) / 2;
    }
    // A batch is seldom round.
    if (draw_.OneIn(3)) sizes.outer = Rounded(sizes.outer);
    sizes.length = Rounded(sizes.length);
    sizes.count = Rounded(usage_.counted == Counted::kChosen ? std::min(sizes.count, sizes.length)
                                                             : sizes.count);
    if (maps && square) {
      sizes.inner = sizes.length;
    } else if (!maps && usage_.counted != Counted::kIndices && draw_.OneIn(2)) {
      const int64_t side = Rounded(static_cast<int64_t>(std::sqrt(sizes.inner)));  // Of an image.
      sizes.inner =
          side * (sizes.inner / side < 2 * side && draw_.OneIn(2) ? sizes.inner / side : side);
    } else {
      sizes.inner = Rounded(sizes.inner);
    }
    return sizes;
  }

  // One extent a little longer or shorter, or that of a smaller or a larger model.
  void MoveToNeighbour(Sizes& sizes) {
    int64_t& extent = sizes[draw_.Below(Sizes::kExtents.size())];
    if (extent <= 1) return;
    const auto step = draw_.Pick<int64_t>({1, 1, 2, 3, 8, 32, 64, 128});
    const auto moved = draw_.Pick<int64_t>(
        {extent - step, extent + step, extent + step, extent >> draw_.Between(1, 3), 2 * extent});
    if (moved > 1) extent = moved;
  }

  std::optional<Sizes> OfModel() {
    const bool neighbour = draw_.OneIn(2);
    for (int tries = 0; tries < kMostTries; ++tries) {
      Sizes sizes = usage_.models[draw_.Below(std::ssize(usage_.models))];
      if (neighbour) MoveToNeighbour(sizes);
      bool allowed = true;
      for (const size_t i : Sizes::kExtents) {
        if (sizes[i] == Usage::kBatch) {
          sizes[i] = UpTo(std::min(range_.most()[i], most_));
          if (draw_.OneIn(3)) sizes[i] = Rounded(sizes[i]);
        }
        // Another k is still that model's call.
        if (i == Sizes::kCounted) sizes[i] = std::min(sizes[i], range_.most()[i]);
        allowed &= sizes[i] <= range_.most()[i];
      }
      if (allowed && Fits(sizes)) return sizes;
    }
    return std::nullopt;
  }

  Draw& draw_;
  const SizeRange& range_;
  const Usage& usage_;
  double above_;
  double most_seconds_;
  int64_t most_;  // Of any one extent.
};

}  // namespace

Pins DrawWorkload(Draw& draw, const SizeRange& range, double above, double most) {
  using enum IndexPattern;
  Pins pins;
  pins.SetSizes(SizeDrawer(draw, range, above, most).Usual());
  pins.values = Pins::Of(draw.OneIn(2) ? ValuePattern::kMixed
                                       : static_cast<ValuePattern>(draw.Below(kValuePatternCount)));
  pins.indices = Pins::Of(draw.Weighted<IndexPattern>(
      {{kUniform, 3}, {kSorted, 3}, {kSkewed, 3}, {kUnique, 1}, {kEdges, 1}}));
  pins.cycled = draw.OneIn(6) ? 1 : 0;
  pins.plain = draw.OneIn(3) ? 1 : 0;
  if (!draw.OneIn(5))
    pins.type =
        Pins::Of(draw.Weighted<DType>({{DType::kF32, 8}, {DType::kF16, 2}, {DType::kBF16, 2}}));
  return pins;
}

}  // namespace tiebreak
