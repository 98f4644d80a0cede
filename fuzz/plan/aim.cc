// Turns the conditions of a plan into a recipe.
#include <algorithm>
#include <span>

#include "fuzz/plan/plan.h"

namespace tiebreak {
namespace {

// A call that no condition makes large has no more elements than this, if the domain allows.
constexpr double kMostDenseElements = 1 << 17;
// Many rows let one call hold every pattern of values. The last two suit narrow index types.
constexpr auto kDenseRows = std::to_array<Sizes>({{99, 1029, 1, 5},
                                                  {131, 67, 1, 8},
                                                  {5, 37, 19, 67},
                                                  {67, 300, 1, 40},
                                                  {3, 131, 33, 3},
                                                  {259, 19, 1, 3},
                                                  {2, 6, 3, 4},
                                                  {3, 2, 1, 1}});
constexpr auto kDenseMaps =
    std::to_array<Sizes>({{2, 37, 35, 19}, {1, 19, 67, 5}, {3, 12, 9, 8}, {2, 6, 5, 3}});

}  // namespace

Recipe Plan::Aim(const Places& conditions, int attempt, Draw draw) const {
  const Condition& first = conditions_[conditions.front()];
  const Usage& usage = range_.usage();
  const bool sized = first.key == kSizesKey;
  if (first.key == kTraitKey)
    return attempt == 0 ? first.witness->WithOtherValues(draw) : *first.witness;
  const std::span<const Sizes> dense =
      usage.counted == Counted::kChannels ? std::span<const Sizes>(kDenseMaps) : kDenseRows;
  // A type is first tried by itself, on the kernel's fast path.
  const bool alone = conditions.size() == 1 && attempt == 0;
  // Most attempts that fail lack only some value, so where shapes are costly few try another.
  const int way = few_shapes_ ? attempt / 3 : attempt;
  const size_t form = few_shapes_ || alone ? way : draw.Below(std::ssize(dense) - 2) + way;
  Sizes sizes = dense[form % dense.size()];
  if (!alone && !few_shapes_ && attempt < 4) sizes.length += draw.Below(sizes.length / 2 + 1);
  Pins pins{.values = Pins::Of(ValuePattern::kLogits),
            .cycled = 1,
            .plain = static_cast<uint8_t>((sized && attempt < 2) || way % 4 == 0)};
  // One NaN may send a whole call down a slow path, so a large call has none unless it is asked to.
  if (sized && conditions.size() == 1)
    pins = {.values = Pins::Of(ValuePattern::kMixed), .plain = pins.plain};
  pins.SetSizes(sizes);
  for (const size_t place : conditions) conditions_[place].pin(pins);
  sizes = *pins.GetSizes();
  if (!sized) {
    const std::array<bool, 4> fixed{
        pins.rows != 0, pins.length != 0 || sizes.count > dense[form % dense.size()].count,
        pins.rows != 0, false};
    sizes.length = std::max(sizes.length, fixed[Sizes::kLength] ? 1 : range_.least().length);
    for (const Sizes::Extent i : {Sizes::kInner, Sizes::kOuter, Sizes::kLength}) {
      while (!fixed[i] && sizes[i] > 4 && usage.ElementsAt(sizes) > kMostDenseElements)
        sizes[i] = sizes[i] / 2 | 1;
    }
    pins.SetSizes(sizes);
  }
  // Rank 0, an extent of 0 and some attributes never come in a workload.
  if (way % 4 == 3 && (!sized || pins.shape != 0)) pins.sizes = {};
  return Recipe::Random(op_, few_shapes_ ? Draw(way) : draw.Fork())
      .WithOtherValues(draw.Fork())
      .With(pins);
}

}  // namespace tiebreak
