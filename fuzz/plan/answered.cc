#include "fuzz/plan/answered.h"

#include <algorithm>
#include <set>

namespace tiebreak {
namespace {

constexpr double kRecentCalls = 64;

}  // namespace

void Answered::Record(const Plan& plan, const Recipe& recipe, Facts& facts, bool answered) {
  declined_share_ += ((answered ? 0 : 1) - declined_share_) / kRecentCalls;
  const bool full = count_ >= examples_.size();
  if (!answered || facts.change() || (full && declined_share_ == 0)) return;
  if (facts.sizes().count == 0) return;  // A kernel may answer that before it looks at the rest.
  Pins pins = recipe.pins().value_or(Pins{});
  const bool small = plan.range().usage().ElementsAt(facts.sizes()) <=
                     std::max(2e5, 8 * plan.range().usage().ElementsAt(plan.range().least()));
  if (!small && !empty()) return;
  const auto sizes = pins.sizes;
  for (const Condition& condition : plan.conditions()) {
    static const std::set<std::string_view> kNotPinned{kSizesKey, "length",  "rows",   "values",
                                                       "indices", kTraitKey, kFormKey, "follow-up"};
    if (!kNotPinned.contains(condition.key) && condition.holds(facts)) condition.pin(pins);
  }
  pins.sizes = sizes;
  examples_[count_++ % examples_.size()] = {recipe.With(pins), facts.sizes()};
}

Recipe Answered::Like(const Usage& usage, std::optional<Sizes> sizes, Draw& draw) const {
  const Example& example =
      examples_[draw.Below(static_cast<int64_t>(std::min(count_, examples_.size())))];
  Pins pins = *example.recipe.pins();
  if (sizes) {
    // A kernel may take multiples of some power of two, or only the powers themselves.
    const bool powers = draw.OneIn(4);
    for (const Sizes::Extent i : Sizes::kExtents) {
      const int64_t own = std::max<int64_t>(example.sizes[i], 1);
      const int64_t unit = powers ? int64_t{1} << BitWidth((*sizes)[i] - 1)
                                  : std::max<int64_t>((own & -own) >> draw.Pick({0, 0, 1, 3}), 1);
      const bool kept = i == Sizes::kCounted && usage.counted == Counted::kChosen;
      (*sizes)[i] = kept ? own : ((*sizes)[i] + unit - 1) / unit * unit;
    }
    pins.SetSizes(*sizes);
    pins.length = pins.rows = pins.shape = 0;
    pins.room = UINT32_MAX;
  }
  return example.recipe.WithOtherValues(draw.Fork()).With(pins);
}

}  // namespace tiebreak
