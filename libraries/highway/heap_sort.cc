// The heap sort that stands in for VQSort on scalar targets, on SVE and under some compilers.
#define HWY_DISABLE_VQSORT
#include <hwy/contrib/sort/vqsort-inl.h>
#include <tiebreak/check.h>

#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <iostream>

namespace hn = hwy::HWY_NAMESPACE;

TEST_CASE("heap sort") {
  constexpr hwy::SortAscending kOrder;
  tiebreak::Plugin plugin;
  plugin.Profile("vqsort.json");
  plugin.Sort([=](int32_t* x, size_t n) { hn::VQSortStatic(x, n, kOrder); });
  plugin.Select([=](int32_t* x, size_t n, size_t k) { hn::VQSelectStatic(x, n, k, kOrder); });
  plugin.PartialSort(
      [=](int32_t* x, size_t n, size_t k) { hn::VQPartialSortStatic(x, n, k, kOrder); });
  const tiebreak::Result result =
      tiebreak::Check(plugin, {.known = "known.json", .timeout = 1, .max_elements = 5'000});
  std::cout << result.text << std::flush;
  CHECK(result.ok);
}
