#include "fuzz/sweep.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "fuzz/meter.h"
#include "fuzz/recipe/draw.h"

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

// f32 is the likeliest to have a path of its own, so it comes first, and again halfway.
using enum DType;
constexpr std::array kTypeOrder{kF32, kU8, kI32,  kF64, kI16, kF16, kI64,
                                kF32, kI8, kBF16, kU16, kU64, kU32, kBool};

std::vector<DType> InOrder(DTypes types) {
  std::vector<DType> order;
  for (const DType dtype : kTypeOrder) {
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
  // The reference is slow for the other operators, so they leave the larger tiers.
  const Ops reductions = OpsOf(Family::kReduce);
  const Ops along_an_axis =
      reductions | Ops{Op::kGather, Op::kGatherElements, Op::kScatterElements};
  const Ops quick = Ops::All() - OpsOf(Family::kLoss) - OpsOf(Family::kPool);
  std::vector<int64_t> every;
  for (int64_t length = 1; length <= kEveryLengthUpTo; ++length) every.push_back(length);
  Add({{0}, Ops::All()});  // No length is dictated, so there are empty and malformed calls too.
  Add({every, Ops::All()});
  Add({NearThresholds(kEveryLengthUpTo, 1100), Ops::All()});
  Add({NearThresholds(1100, 9000), Ops::All()});
  Add({{140'002}, reductions, true});
  Add({NearThresholds(9000, 140'000), Ops::All()});
  Add({NearThresholds(140'000, 1'100'000), quick});
  Add({{4'300'002}, reductions, true});
  Add({NearThresholds(1'100'000, 4'300'000), along_an_axis});
  Add({{kPastFloatIndices}, reductions, true});
  Add({{kPastFloatIndices, kPastFloatIndices + 34, kPastFloatIndices + 1}, along_an_axis});
  if (!plan.huge) return;
  const std::vector<int64_t> huge{(int64_t{1} << 31) + 512, (int64_t{1} << 32) + 64};
  Add({huge, reductions, true, true});
  Add({huge, reductions, false, true});
}

void Sweep::Add(Tier tier) {
  tier.ops = tier.ops & scope_.ops;
  const int64_t most = scope_.max_elements;
  if (!tier.in_bytes) std::erase_if(tier.lengths, [&](int64_t length) { return length > most; });
  if (!tier.ops.empty() && !tier.lengths.empty()) tiers_.push_back(std::move(tier));
}

bool Sweep::Finished(size_t tier_number) const {
  const Tier& tier = tiers_[tier_number];
  const int64_t steps = tier.ops.size() * std::ssize(kTypeOrder) * std::ssize(tier.lengths);
  return tier.plain && progress_.steps[tier_number] * parts_ + part_ >= steps;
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
    double& rate = latest_per_element[tiers_[i].plain ? 1 : 0];
    if (progress_.steps[i] > 0) rate = MeanSeconds(i) / length;
    if (Finished(i) || (progress_.steps[i] == 0 && rate * length > seconds_left)) continue;
    // One plain step can show any fault that only needs length, so those get a double share.
    const double finish = (progress_.seconds[i] + cost) / (tiers_[i].plain ? 2 : 1);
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
  const int64_t length =
      tier.lengths[(turn / std::ssize(types) + type_number) % count * CoprimeStep(count) % count];

  Recipe recipe{.size = Recipe::kMaxBytes, .dtype = types[type_number], .plain = tier.plain};
  recipe.length = tier.in_bytes ? length / SizeOf(types[type_number]) : length;
  Draw draw(Hash(seed_, tier_number, step));
  recipe.bytes[0] = static_cast<uint8_t>(op);
  for (size_t i = 1; i < recipe.size; i += sizeof(uint64_t)) {
    const uint64_t bits = draw.Bits();
    std::memcpy(&recipe.bytes[i], &bits, sizeof bits);
  }
  return recipe;
}

}  // namespace tiebreak
