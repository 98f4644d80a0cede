#include "fuzz/campaign/sweep.h"

#include <algorithm>
#include <limits>

#include "fuzz/campaign/meter.h"
#include "fuzz/generate/common/draw.h"
#include "fuzz/generate/common/row_patterns.h"
#include "fuzz/generate/families.h"

namespace tiebreak {
namespace {

constexpr int64_t kEveryLengthUpTo = 130;
constexpr int64_t kPastFloatIndices = (int64_t{1} << 24) + 2;  // Its last index is not an f32.

// The lengths in (above, most] that lie beside a likely threshold.
std::vector<int64_t> NearThresholds(int64_t above, int64_t most) {
  std::vector<int64_t> thresholds;
  for (int64_t power = 1; power <= most; power *= 2) {
    // A lane's counter runs out after 127, 255 or 65535 vectors.
    for (const int64_t factor : {1, 1, 3, 127, 255, 65535}) {
      if (factor <= 3 || (power >= 4 && power <= 64)) thresholds.push_back(factor * power);
    }
  }
  for (int64_t power = 1; power <= most; power *= 10) {
    for (const int64_t factor : {1, 2, 5}) thresholds.push_back(factor * power);
  }
  std::vector<int64_t> lengths;
  for (const int64_t threshold : thresholds) {
    const auto ragged = static_cast<int64_t>(3 + Hash(threshold) % 90);
    for (const int64_t offset : std::array<int64_t, 5>{-1, 0, 1, 2, ragged}) {
      if (threshold + offset > above && threshold + offset <= most)
        lengths.push_back(threshold + offset);
    }
  }
  std::ranges::sort(lengths, std::greater());
  return lengths;
}

// The lengths that a raised limit lets in, longest first.
std::vector<int64_t> PastTheDefault(int64_t limit) {
  if (limit <= kDefaultMaxElements) return {};
  std::vector<int64_t> lengths{std::min(limit, kLongestWithoutHuge)};
  for (int64_t power = kLongestWithoutHuge / 2; power + 2 > kDefaultMaxElements; power /= 2) {
    if (power + 2 < lengths.front()) lengths.push_back(power + 2);
  }
  return lengths;
}

// f32 is the likeliest to have a path of its own, so it comes first and in every fourth place.
std::vector<DType> InOrder(DTypes types) {
  std::vector<DType> order;
  size_t place = 0;
  for (const DType dtype : ByPreference(kAllTypes - DTypes{DType::kF32})) {
    if (place++ % 3 == 0 && types.Has(DType::kF32)) order.push_back(DType::kF32);
    if (types.Has(dtype)) order.push_back(dtype);
  }
  return order;
}

}  // namespace

Sweep::Sweep(const Scope& scope, const Plan& plan, int job, Progress& progress)
    : scope_(scope),
      seed_(plan.seed),
      part_(int64_t{job} * plan.shards + plan.shard),
      parts_(int64_t{plan.jobs} * plan.shards),
      progress_(progress) {
  std::vector<int64_t> every;
  for (int64_t length = 1; length <= kEveryLengthUpTo; ++length) every.push_back(length);
  // The search does well on small cases, and the largest are slow, so the middle gets most time.
  // The first tier dictates no length, so it has empty and malformed calls too.
  Add({{0}, 0.5});
  Add({every});
  Add({NearThresholds(kEveryLengthUpTo, 1100), 2});
  Add({NearThresholds(1100, 9000), 2});
  Add({{140'002}, 2, true});
  Add({NearThresholds(9000, 140'000), 2});
  Add({{1'100'002}, 1, true});
  Add({NearThresholds(140'000, 1'100'000)});
  Add({{4'300'002}, 1, true});
  Add({NearThresholds(1'100'000, 4'300'000), 0.5});
  Add({{kPastFloatIndices}, 2, true});
  Add({{kPastFloatIndices, kPastFloatIndices + 34, kPastFloatIndices + 1}, 0.5});
  if (!plan.huge) {
    const std::vector<int64_t> longer = PastTheDefault(scope.max_elements);
    if (longer.empty()) return;
    for (const int64_t length : longer) Add({{length}, 2, true});
    Add({{longer.back()}, 0.5});
    return;
  }
  const std::vector<int64_t> huge{(int64_t{1} << 31) + 512, (int64_t{1} << 32) + 64};
  Add({huge, 8, true, true});
  Add({huge, 1, false, true});
}

void Sweep::Add(Tier tier) {
  const int64_t longest = std::ranges::max(tier.lengths);
  for (const Op op : scope_.ops) {
    const Generator& family = GeneratorOf(op);
    tier.ops.AddIf(
        longest <= family.LongestSwept(op) && (!tier.patterns || family.HasRowPatterns()), op);
  }
  const int64_t most = scope_.max_elements;
  if (!tier.in_bytes) std::erase_if(tier.lengths, [&](int64_t length) { return length > most; });
  if (!tier.ops.empty() && !tier.lengths.empty()) tiers_.push_back(std::move(tier));
}

bool Sweep::Finished(size_t tier_number) const {
  const Tier& tier = tiers_[tier_number];
  static const int64_t kTurns = std::ssize(InOrder(kAllTypes));
  const int64_t steps =
      tier.ops.size() * kTurns * std::ssize(tier.lengths) * generate::kRowPatternCount;
  return tier.patterns && progress_.steps[tier_number] * parts_ + part_ >= steps;
}

double Sweep::MeanSeconds(size_t tier) const {
  return progress_.seconds[tier] / static_cast<double>(std::max<int64_t>(progress_.steps[tier], 1));
}

std::optional<Recipe> Sweep::Next(double seconds_left) {
  double least = std::numeric_limits<double>::infinity();
  // A tier that has not run yet is judged by the last one like it, in case the target is slow.
  std::array<double, 2> latest_per_element{};
  for (size_t i = 0; i < tiers_.size(); ++i) {
    const auto length = static_cast<double>(std::max(tiers_[i].lengths.front(), kEveryLengthUpTo));
    const double cost = std::max(Meter::CostOf(tiers_[i].lengths.front()), MeanSeconds(i));
    double& rate = latest_per_element[tiers_[i].patterns ? 1 : 0];
    if (progress_.steps[i] > 0) rate = MeanSeconds(i) / length;
    if (Finished(i) || (progress_.steps[i] == 0 && rate * length > seconds_left)) continue;
    const double finish = (progress_.seconds[i] + cost) / tiers_[i].share;
    if (cost > seconds_left || finish >= least) continue;
    least = finish;
    last_tier_ = i;
  }
  if (least == std::numeric_limits<double>::infinity()) return std::nullopt;
  return Step(last_tier_, progress_.steps[last_tier_]++ * parts_ + part_);
}

// Operators change fastest, then types. Every pair meets every length before any comes again.
Recipe Sweep::Step(size_t tier_number, int64_t step) const {
  const Tier& tier = tiers_[tier_number];
  const Op op = tier.ops.Nth(static_cast<uint64_t>(step));
  const std::vector<DType> types = InOrder(ValueTypes(scope_.abilities, op));
  const int64_t turn = step / tier.ops.size();
  const int64_t type_number = turn % std::ssize(types);
  const int64_t count = std::ssize(tier.lengths);
  const int64_t round = turn / std::ssize(types);
  int64_t length = tier.lengths[(round + type_number) % count * CoprimeStep(count) % count];
  Draw draw(Hash(seed_, tier_number, step));
  // Not every threshold is a likely one, so now and then any length of the tier is taken.
  if (count > 3 && tier.lengths.front() > kEveryLengthUpTo && draw.OneIn(5)) {
    length = draw.Between(tier.lengths.back(), tier.lengths.front());
  }

  const DType dtype = types[type_number];
  Recipe recipe = Recipe::Random(op, draw);
  recipe.dtype = dtype;
  recipe.length = tier.in_bytes ? length / SizeOf(dtype) : length;
  if (tier.patterns) {
    const auto repeats = std::count(types.begin(), types.begin() + type_number, dtype);
    recipe.pattern = static_cast<int>((round / count * std::ranges::count(types, dtype) + repeats) %
                                      generate::kRowPatternCount);
  }
  return recipe;
}

}  // namespace tiebreak
