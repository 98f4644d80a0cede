// x86-simd-sort's routines, for the instruction set that this file is compiled for.
#include <tiebreak/check.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <functional>
#include <iostream>
#include <string>

#ifdef __AVX2__
#include <x86simdsort-static-incl.h>
namespace sorts = x86simdsortStatic;
#else
#include <x86simdsort.h>
// That defines a macro which this needs.
#include <x86simdsort-scalar.h>
namespace sorts = xss::scalar;
#endif

namespace {

struct Order {
  bool descending = false;
  bool nans_last = true;

  void Limit(tiebreak::KernelLimits& kernel) const {
    kernel.Descending(descending).Profile(nans_last ? "nans_last.json" : "nans_first.json");
  }
};

void Check(const tiebreak::Plugin& plugin, const std::string& name) {
  const tiebreak::Result result = tiebreak::Check(
      plugin, {.known = "known.json", .name = ISA " " + name, .max_elements = 20'000});
  std::cout << result.text << std::flush;
  CHECK(result.ok);
}

template <class T>
void CheckKeys(const std::string& name, Order order) {
  tiebreak::Plugin plugin;
  order.Limit(plugin.Sort(
      [=](T* x, size_t n) { sorts::qsort(x, n, true, order.descending, order.nans_last); }));
  order.Limit(plugin.Select([=](T* x, size_t n, size_t k) {
    sorts::qselect(x, k, n, true, order.descending, order.nans_last);
  }));
  order.Limit(plugin.PartialSort([=](T* x, size_t n, size_t k) {
    sorts::partial_qsort(x, k, n, true, order.descending, order.nans_last);
  }));
  Check(plugin, "keys " + name);
}

template <class T>
void CheckIndices(const std::string& name, Order order) {
  const auto sort = [=](const T* x, size_t n, size_t* out) {
    std::ranges::copy(sorts::argsort(x, n, true, order.descending, order.nans_last), out);
  };
  const auto select = [=](const T* x, size_t n, size_t k, size_t* out) {
    std::ranges::copy(sorts::argselect(x, k, n, true, order.descending, order.nans_last), out);
  };
  tiebreak::Plugin plugin;
  order.Limit(plugin.Argsort(sort).Stable(false));
  order.Limit(plugin.Argselect(select));
  Check(plugin, "indices " + name);
}

template <class T, class V>
void CheckPairs(const std::string& name, Order order) {
  const auto sort = [=](T* x, V* values, size_t n) {
    sorts::keyvalue_qsort(x, values, n, true, order.descending);
  };
  tiebreak::Plugin plugin;
  order.Limit(plugin.Sort(sort).Stable(false));
  order.Limit(plugin.Select([=](T* x, V* values, size_t n, size_t k) {
    sorts::keyvalue_select(x, values, k, n, true, order.descending);
  }));
  order.Limit(plugin.PartialSort([=](T* x, V* values, size_t n, size_t k) {
    sorts::keyvalue_partial_sort(x, values, k, n, true, order.descending);
  }));
  Check(plugin, "pairs " + name);
}

}  // namespace

TEST_CASE("keys") {
  CheckKeys<float>("f32", {});
  CheckKeys<float>("f32 descending", {.descending = true, .nans_last = false});
  CheckKeys<int64_t>("i64 descending", {.descending = true});
#ifdef __AVX512VBMI2__
  CheckKeys<_Float16>("f16", {});
  CheckKeys<int16_t>("i16", {});
#endif
}

TEST_CASE("indices") {
  CheckIndices<float>("f32 descending", {.descending = true});
  CheckIndices<int64_t>("i64", {});
}

TEST_CASE("pairs") {
  CheckPairs<float, uint32_t>("f32", {});
  CheckPairs<float, uint32_t>("f32 descending", {.descending = true});
  CheckPairs<int64_t, uint64_t>("i64", {});
}
