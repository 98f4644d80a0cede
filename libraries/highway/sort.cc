// VQSort, VQPartialSort and VQSelect, on each instruction set that this machine can run.
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>
#include <tiebreak/check.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

namespace {

// Calls `sort` on `target`, with the same pivots in every run.
template <class Key, class Sort>
auto OnTarget(int64_t target, Sort sort) {
  return [=](Key* keys, size_t n, size_t k) {
    hwy::SetSupportedTargetsForTest(target);
    std::fill_n(hwy::GetGeneratorState(), 3, 0x9E3779B97F4A7C15);
    sort(keys, n, k);
  };
}

// Likewise, but gives it each key beside its value.
template <class Pair, class Sort>
auto OnPairs(int64_t target, Sort sort) {
  using Half = decltype(Pair::key);
  return [=](Half* keys, Half* values, size_t n, size_t k) {
    std::vector<Pair> pairs(n);
    for (size_t i = 0; i < n; ++i) pairs[i] = {.value = values[i], .key = keys[i]};
    OnTarget<Pair>(target, sort)(pairs.data(), n, k);
    for (size_t i = 0; i < n; ++i) keys[i] = pairs[i].key, values[i] = pairs[i].value;
  };
}

template <class Key, class Order>
void Check(const std::string& name, const std::vector<int64_t>& targets) {
  const auto sort = [](Key* x, size_t n, size_t) { hwy::VQSort(x, n, Order()); };
  const auto part = [](Key* x, size_t n, size_t k) { hwy::VQPartialSort(x, n, k, Order()); };
  const auto select = [](Key* x, size_t n, size_t k) { hwy::VQSelect(x, n, k, Order()); };
  tiebreak::Plugin plugin;
  plugin.Profile("vqsort.json");
  for (const int64_t target : targets) {
    const auto limit = [&](tiebreak::KernelLimits& kernel) -> auto& {
      return kernel.Name(hwy::TargetName(target)).Descending(!Order::IsAscending());
    };
    if constexpr (requires { Key::key; }) {
      using Half = decltype(Key::key);
      const auto whole = OnPairs<Key>(target, sort);
      limit(plugin.Sort([=](Half* x, Half* y, size_t n) { whole(x, y, n, n); })).Stable(false);
      limit(plugin.PartialSort(OnPairs<Key>(target, part)));
      limit(plugin.Select(OnPairs<Key>(target, select)));
    } else {
      const auto whole = OnTarget<Key>(target, sort);
      limit(plugin.Sort([=](Key* x, size_t n) { whole(x, n, n); }));
      limit(plugin.PartialSort(OnTarget<Key>(target, part)));
      limit(plugin.Select(OnTarget<Key>(target, select)));
    }
  }
  const tiebreak::Result result =
      tiebreak::Check(plugin, {.known = "known.json", .name = name, .max_elements = 20'000});
  std::cout << result.text << std::flush;
  CHECK(result.ok);
}

// AVX-512 has a run of its own, so that the other run is the same on every machine.
template <class Key, class Order>
void Check(const std::string& name) {
  Check<Key, Order>(name, {HWY_AVX2, HWY_SSE2});
  if ((hwy::SupportedTargets() & HWY_AVX3) != 0) Check<Key, Order>(name, {HWY_AVX3});
}

}  // namespace

TEST_CASE("f32") { Check<float, hwy::SortAscending>("f32"); }
TEST_CASE("f64 descending") { Check<double, hwy::SortDescending>("f64"); }
TEST_CASE("i16") { Check<int16_t, hwy::SortAscending>("i16"); }
TEST_CASE("u32 descending") { Check<uint32_t, hwy::SortDescending>("u32"); }
TEST_CASE("i64") { Check<int64_t, hwy::SortAscending>("i64"); }
TEST_CASE("K32V32") { Check<hwy::K32V32, hwy::SortAscending>("K32V32"); }
TEST_CASE("K64V64 descending") { Check<hwy::K64V64, hwy::SortDescending>("K64V64"); }
