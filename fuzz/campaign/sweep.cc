#include "fuzz/campaign/sweep.h"

#include <algorithm>
#include <cmath>

#include "fuzz/campaign/workloads.h"
#include "fuzz/generate/families.h"

namespace tiebreak {
namespace {

enum class Form : uint8_t {
  kFree,       // No extent is dictated, so it has empty and malformed calls too.
  kLengths,    // One extent lies beside a likely threshold, or is any if that is short.
  kWorkloads,  // Several are large at once.
};

struct Tier {
  Form form;
  int64_t above;  // In elements of the cheapest operators.
  int64_t most;
  double share;  // Of the time, against other tiers.
};

constexpr int64_t kEveryLengthUpTo = 130;
constexpr auto kTierTable = std::to_array<Tier>({
    {Form::kFree, 0, 0, 4},
    {Form::kLengths, 0, kEveryLengthUpTo, 2},
    {Form::kLengths, kEveryLengthUpTo, 1100, 1},
    {Form::kFree, 0, 1 << 14, 1},
    {Form::kLengths, 1100, 9000, 1},
    {Form::kWorkloads, 1 << 10, 1 << 14, 1.5},
    {Form::kLengths, 9000, 140'000, 1},
    {Form::kWorkloads, 1 << 14, 1 << 17, 3},
    {Form::kWorkloads, 1 << 17, 1 << 19, 5},
    {Form::kLengths, 140'000, 1'100'000, 1},
    {Form::kWorkloads, 1 << 19, 1 << 21, 8},
    {Form::kLengths, 1'100'000, 4'300'000, 0.5},
    {Form::kWorkloads, 1 << 21, 1 << 23, 5},
    {Form::kWorkloads, 1 << 23, 1 << 25, 1},
});
static_assert(kTierTable.size() == Sweep::kTiers);

// The larger workloads are there for their batches.
bool SuitsRowKernels(const Tier& tier) {
  return tier.form != Form::kWorkloads || tier.most <= 1 << 17;
}

// Successive turns go through every short length, or through each side of each likely threshold.
int64_t LengthInTurn(Draw& draw, int64_t above, int64_t most, int64_t turn) {
  if (above == 0) return 1 + turn * CoprimeStep(most) % most;
  std::vector<int64_t> thresholds;
  for (int64_t power = 1; power <= most; power *= 2) {
    // A lane's counter runs out after 127, 255 or 65535 vectors.
    for (const int64_t factor : {1, 1, 3, 127, 255, 65535}) {
      if (factor <= 3 || (power >= 4 && power <= 64)) thresholds.push_back(factor * power);
    }
  }
  for (int64_t power = 1; power <= most; power *= 10)
    thresholds.insert(thresholds.end(), {power, 2 * power, 5 * power});
  std::erase_if(thresholds,
                [&](int64_t threshold) { return threshold <= above || threshold > most; });
  const int64_t count = std::ssize(thresholds);
  const std::array<int64_t, 5> offsets{-1, 0, 1, 2, draw.Between(3, 92)};
  const int64_t places = count * (std::ssize(offsets) + 1);
  const int64_t place = turn % places * CoprimeStep(places) % places;
  // Not every threshold is a likely one.
  if (place / count == std::ssize(offsets)) return draw.Between(above + 1, most);
  return thresholds[place % count] + offsets[place / count];
}

// Other axes come beside a long one while that is cheap.
int64_t MostRows(int64_t extent) {
  return extent <= kEveryLengthUpTo ? 48 : extent <= 9000 ? 12 : extent <= 1'100'000 ? 3 : 1;
}

Sizes DrawLongExtent(Draw& draw, const SizeRange& range, int64_t extent, bool length) {
  Sizes sizes{draw.Between(1, MostRows(extent)), extent, 1,
              draw.Between(1, std::min<int64_t>(extent, 600))};
  if (draw.OneIn(4)) std::swap(sizes.outer, sizes.inner);
  if (range.usage().counted == Counted::kChannels) {
    sizes = {draw.Between(1, 2), draw.Between(1, 6), extent, draw.Between(1, 3)};
    if (draw.OneIn(3)) std::swap(sizes.length, sizes.inner);
    return sizes;
  }
  if (length) return sizes;
  const auto other = static_cast<Sizes::Extent>(
      draw.Weighted({{Sizes::kOuter, 1}, {Sizes::kInner, 1}, {Sizes::kCounted, 3}}));
  if (range.most()[other] < extent) return sizes;
  if (other != Sizes::kCounted || range.usage().counted != Counted::kChosen) {
    std::swap(sizes.length, sizes[other]);
  } else {
    sizes = {1, extent * draw.Pick({1, 1, 2, 3, 4, 8}) + draw.Between(0, 1), 1, extent};
  }
  return sizes;
}

}  // namespace

double Sweep::ShareFor(const Domain& domain) {
  double suiting = 0;
  double all = 0;
  for (const Tier& tier : kTierTable) {
    suiting += !domain.OfRowKernels() || SuitsRowKernels(tier) ? tier.share : 0;
    all += tier.share;
  }
  return suiting / all;
}

Recipe Sweep::Next(Op op, const SizeRange& range, uint64_t seed, double seconds) {
  const Usage& usage = range.usage();
  const double element_seconds = 1e-9 * Usage::Cost{}.element;
  const double greatest = usage.SecondsAt(range.Fitted(range.most()));
  double earliest = HUGE_VAL;
  last_ = 0;
  for (size_t i = 0; i < kTiers; ++i) {
    const Tier& tier = kTierTable[i];
    if (range.of_row_kernels() && !SuitsRowKernels(tier)) continue;
    const double each = tier.form == Form::kWorkloads ? element_seconds : 1e-9 * usage.cost.element;
    const double cost =
        each *
        static_cast<double>(tier.most * (tier.form == Form::kLengths ? MostRows(tier.most) : 1));
    // The tier that would be least ahead of its share after one more step.
    const double finish = (seconds_[i] + cost) / tier.share;
    if (cost <= seconds && each * static_cast<double>(tier.above) < greatest && finish < earliest)
      std::tie(earliest, last_) = std::pair(finish, i);
  }
  const Tier& tier = kTierTable[last_];
  const int64_t step = steps_[last_]++;
  Draw draw(Hash(seed, op, last_, step));
  const Recipe recipe = Recipe::Random(op, draw.Fork());
  Pins pins;
  if (tier.form == Form::kFree && tier.most > 0) pins.SetRoom(tier.most);
  if (tier.form == Form::kWorkloads)
    pins = DrawWorkload(draw, range, element_seconds * static_cast<double>(tier.above),
                        element_seconds * static_cast<double>(tier.most));
  if (tier.form == Form::kLengths) {
    // Each seed starts elsewhere. Every third step makes another extent the long one.
    const int64_t turn = static_cast<int64_t>(Hash(seed, op) % 1000) + step - step / 3;
    pins.SetSizes(DrawLongExtent(draw, range, LengthInTurn(draw, tier.above, tier.most, turn),
                                 step % 3 != 2));
    pins.values = Pins::Of(draw.Weighted<ValuePattern>(
        {{ValuePattern::kContested, 3}, {ValuePattern::kPlanted, 2}, {ValuePattern::kLate, 1}}));
    pins.indices = static_cast<uint8_t>(draw.Bits());
  }
  if (tier.most <= 1 << 21 && draw.OneIn(tier.form == Form::kWorkloads ? 4 : 8))
    pins.follow_up = Pins::Of(draw.Pick(EnumSet<Change>::All()));
  pins.swapped = draw.OneIn(2) ? 1 : 0;
  return recipe.With(pins);
}

}  // namespace tiebreak
