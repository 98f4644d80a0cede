// Faults of grouped_top_k and searchsorted. Neither has a Highway kernel, so each has a plain one
// here, with its mistakes as switches.
#include <algorithm>
#include <numeric>

#include "targets/mutants/parts.h"

namespace tiebreak::mutants {
namespace {

enum class Mistake : uint8_t {
  kNone,
  kMaskWithZero,       // Experts of other groups stay in the running, with a score of 0.
  kMaskWithInfinity,   // The same with -inf, which a real -inf ties with.
  kBiasedScores,       // The bias is left in the result.
  kGroupsWithoutBias,  // Groups are chosen by their scores alone.
  kSecondMustDiffer,   // The second of a group is the best below the first, so a twin is missed.
  kWarpOfExperts,      // Only the first 32 experts of a group count towards its score.
  kNaNGoesFirst,       // Every comparison with a sought NaN is false.
  kShortTableIsLeft,   // Up to 8 entries are counted in a loop that ignores `side`.
  kThroughDouble,      // Integers are compared as doubles.
};

Scalar AsIndex(DType dtype, int64_t index, Mistake mistake) {
  Require(mistake != Mistake::kNone || index <= Scalar::Highest(dtype).ToInt(),
          "an index does not fit");
  return Scalar::FromInt(dtype, index);
}

std::vector<int64_t> BestFirst(const std::vector<double>& values) {
  std::vector<int64_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order,
                           [&](int64_t a, int64_t b) { return Above(values[a], values[b]); });
  return order;
}

double Added(DType dtype, double a, double b) {
  return dtype == DType::kF64 ? a + b : static_cast<float>(a + b);
}

std::vector<bool> KeptGroups(const Case& c, const std::vector<double>& scores, Mistake mistake) {
  const auto& attrs = c.attrs.As<RouteAttrs>();
  const int64_t size = std::ssize(scores) / attrs.groups;
  const int64_t seen = mistake == Mistake::kWarpOfExperts ? std::min<int64_t>(size, 32) : size;
  std::vector<double> totals;
  for (auto first = scores.begin(); first != scores.end(); first += size) {
    std::vector<double> group(first, first + seen);
    std::ranges::sort(group, Above<double>);
    size_t second = 1;
    while (mistake == Mistake::kSecondMustDiffer && second + 1 < group.size() &&
           group[second] == group[0])
      ++second;
    totals.push_back(attrs.group_score == GroupScore::kMax
                         ? group[0]
                         : Added(c.x().dtype(), group[0], group[second]));
  }
  std::vector<bool> kept(attrs.groups);
  const std::vector<int64_t> order = BestFirst(totals);
  for (int64_t i = 0; i < attrs.groups_kept; ++i) kept[order[i]] = true;
  return kept;
}

Tensors Route(const Case& c, Mistake mistake) {
  const auto& attrs = c.attrs.As<RouteAttrs>();
  const DType dtype = c.x().dtype();
  const int64_t experts = c.x().shape()[1];
  const int64_t size = experts / attrs.groups;
  const Tensor values = Tensor::Uninitialized(dtype, c.x().shape().With(1, attrs.k));
  const Tensor indices = Tensor::Uninitialized(attrs.index_dtype, values.shape());
  const bool masks = mistake == Mistake::kMaskWithZero || mistake == Mistake::kMaskWithInfinity;
  for (int64_t token = 0; token < values.shape()[0]; ++token) {
    std::vector<double> plain;
    std::vector<double> biased;
    for (int64_t expert = 0; expert < experts; ++expert) {
      plain.push_back(c.x().At({token, expert}).ToDouble());
      biased.push_back(Added(dtype, plain.back(), c.inputs[1].Flat(expert).ToDouble()));
    }
    const std::vector<bool> kept =
        KeptGroups(c, mistake == Mistake::kGroupsWithoutBias ? plain : biased, mistake);
    for (int64_t expert = 0; masks && expert < experts; ++expert) {
      if (!kept[expert / size]) biased[expert] = mistake == Mistake::kMaskWithZero ? 0 : -HUGE_VAL;
    }
    int64_t place = 0;
    for (const int64_t expert : BestFirst(biased)) {
      if (place == attrs.k || (!masks && !kept[expert / size])) continue;
      const bool changed = mistake == Mistake::kBiasedScores && !c.inputs[1].Flat(expert).IsZero();
      values.Set({token, place},
                 changed ? Scalar::FromDouble(dtype, biased[expert]) : c.x().At({token, expert}));
      indices.Set({token, place++}, AsIndex(attrs.index_dtype, expert, mistake));
    }
  }
  return {values, indices};
}

Tensors Search(const Case& c, Mistake mistake) {
  const auto& attrs = c.attrs.As<SearchAttrs>();
  const Tensor& values = c.inputs[1];
  const int64_t n = c.x().shape().back();
  const bool left = attrs.side == Side::kLeft || (mistake == Mistake::kShortTableIsLeft && n <= 8);
  const auto below = [&](Scalar a, Scalar b) {
    return mistake == Mistake::kThroughDouble || IsFloat(a.dtype)
               ? Above(b.ToDouble(), a.ToDouble())
               : Less(a, b);
  };
  const Tensor indices = Tensor::Uninitialized(attrs.index_dtype, values.shape());
  for (int64_t i = 0; i < values.size(); ++i) {
    const Scalar value = values.Flat(i);
    const int64_t start = i / values.shape().back() * n;
    int64_t least = 0;
    for (int64_t most = mistake == Mistake::kNaNGoesFirst && value.IsNaN() ? 0 : n; least < most;) {
      const int64_t middle = (least + most) / 2;
      const Scalar entry = c.x().Flat(start + middle);
      if (left ? below(entry, value) : !below(value, entry)) {
        least = middle + 1;
      } else {
        most = middle;
      }
    }
    indices.SetFlat(i, AsIndex(attrs.index_dtype, least, mistake));
  }
  return {indices};
}

Mutant Routing(std::string_view name, Mistake mistake) {
  return {name,
          Op::kGroupedTopK,
          [=](const Case& c, const Allocate&) { return Route(c, mistake); },
          false,
          false,
          [](const Case& c) { return Route(c, Mistake::kNone); }};
}

Mutant Searching(std::string_view name, Mistake mistake) {
  return {name,
          Op::kSearchsorted,
          [=](const Case& c, const Allocate&) { return Search(c, mistake); },
          false,
          false,
          [](const Case& c) { return Search(c, Mistake::kNone); }};
}

}  // namespace

std::vector<Mutant> RoutingAndSearch() {
  using enum Mistake;
  return {
      Routing("groups-masked-with-zero", kMaskWithZero),
      Routing("mask-ties-with-expert", kMaskWithInfinity),
      Routing("bias-left-in-scores", kBiasedScores),
      Routing("groups-chosen-unbiased", kGroupsWithoutBias),
      Routing("top2-misses-twin", kSecondMustDiffer),
      Routing("group-wider-than-warp", kWarpOfExperts),
      Searching("sought-nan-goes-first", kNaNGoesFirst),
      Searching("short-table-ignores-side", kShortTableIsLeft),
      Searching("search-through-double", kThroughDouble),
  };
}

}  // namespace tiebreak::mutants
