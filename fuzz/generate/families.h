// How each family's cases are drawn and shrunk.
#pragma once

#include "fuzz/generate/common/generator.h"

namespace tiebreak {
namespace generate {

const Generator& ReduceGenerator();
const Generator& GatherGenerator();
const Generator& OffsetsGenerator();
const Generator& ScatterGenerator();
const Generator& PoolGenerator();
const Generator& LossGenerator();
const Generator& ScanGenerator();
const Generator& SelectGenerator();
const Generator& RouteGenerator();
const Generator& SearchGenerator();
const Generator& EntropyGenerator();
const Generator& FilterGenerator();
const Generator& AlignGenerator();

inline constexpr FamilyTable<const Generator& (*)()> kGenerators({
    {Family::kReduce, ReduceGenerator},
    {Family::kGather, GatherGenerator},
    {Family::kOffsets, OffsetsGenerator},
    {Family::kScatter, ScatterGenerator},
    {Family::kPool, PoolGenerator},
    {Family::kLoss, LossGenerator},
    {Family::kScan, ScanGenerator},
    {Family::kSelect, SelectGenerator},
    {Family::kRoute, RouteGenerator},
    {Family::kSearch, SearchGenerator},
    {Family::kEntropy, EntropyGenerator},
    {Family::kFilter, FilterGenerator},
    {Family::kAlign, AlignGenerator},
});

}  // namespace generate

inline const Generator& GeneratorOf(Op op) { return generate::kGenerators[Info(op).family](); }

// The floats that models use, and then any others from the commonest down.
inline std::vector<DType> UsualTypes(DTypes types) {
  std::vector<DType> order = ByPreference(types);
  std::ranges::stable_sort(order, {},
                           [](DType dtype) { return !IsFloat(dtype) || SizeOf(dtype) > 4; });
  return order;
}

inline const Usage& UsageOf(Op op) {
  static const auto kUsages = [] {
    std::array<Usage, kOpCount> usages;
    for (const Op each : Ops::All())
      usages[static_cast<size_t>(each)] = GeneratorOf(each).UsageOf(each);
    return usages;
  }();
  return kUsages[static_cast<size_t>(op)];
}

}  // namespace tiebreak
