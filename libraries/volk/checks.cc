// VOLK's index searches and max*, in every implementation that this machine can run.
#include <tiebreak/check.h>
#include <volk/volk.h>

#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <string>

namespace {

template <class Index, class Element>
using Manual = void (*)(Index*, const Element*, uint32_t, const char*);

// `declare` adds one implementation to the plug-in, given its name.
template <class Declare>
void CheckEach(const std::string& kernel, const volk_func_desc_t& all, Declare declare) {
  tiebreak::Plugin plugin;
  for (size_t i = 0; i < all.n_impls; ++i) {
    const std::string name = all.impl_names[i];
    tiebreak::KernelLimits& limits = declare(plugin, all.impl_names[i]).Name(name);
    if (all.impl_alignment[i])
      limits.Aligned(name.starts_with("a_avx512") ? 64 : name.starts_with("a_avx") ? 32 : 16);
  }
  const tiebreak::Result result = tiebreak::Check(plugin, {.known = "known.json", .name = kernel});
  std::cout << result.text << std::flush;
  CHECK(result.ok);
}

// The manual says that a 16-bit index serves up to 65536 points.
template <class Index>
constexpr int64_t kLongest = sizeof(Index) == 2 ? 65536 : UINT32_MAX;

template <class Index>
void CheckReal(const std::string& kernel, const volk_func_desc_t& all, Manual<Index, float> run) {
  CheckEach(kernel, all, [&](tiebreak::Plugin& plugin, const char* name) -> auto& {
    const auto search = [=](const float* x, uint32_t n) {
      Index index = 0;
      run(&index, x, n, name);
      return index;
    };
    auto& limits =
        kernel.find("max") != std::string::npos ? plugin.Argmax(search) : plugin.Argmin(search);
    return limits.Profile("first.json").Length(1, kLongest<Index>);
  });
}

// Each f16 becomes a point whose squares are exact in f32. So the magnitudes rank as those of the
// f16s do, whether or not an implementation fuses its multiply and add.
template <class Index>
void CheckComplex(const std::string& kernel, const volk_func_desc_t& all,
                  Manual<Index, lv_32fc_t> run) {
  CheckEach(kernel, all, [&](tiebreak::Plugin& plugin, const char* name) -> auto& {
    const auto search = [=](const tiebreak::Call<_Float16>& call) {
      const auto x = call.Data();
      auto* points = reinterpret_cast<lv_32fc_t*>(call.Scratch<float>({x.size(), 2}).data());
      for (int64_t i = 0; i < x.size(); ++i) {
        const float part = x.data()[i];
        points[i] = i % 3 == 0 ? lv_32fc_t(part, part / 2) : lv_32fc_t(-part / 2, part);
      }
      Index index = 0;
      run(&index, points, x.size(), name);
      call.IndexResult({})() = index;
    };
    return plugin.Add(kernel.find("max") != std::string::npos ? "argmax" : "argmin", search)
        .Before([](_Float16 x) { return std::abs(static_cast<float>(x)); })
        .Profile("open")
        .Rank(1)
        .Length(1, kLongest<Index>);
  });
}

}  // namespace

#define KERNEL(name) #name, volk_##name##_get_func_desc(), volk_##name##_manual

TEST_CASE("32f_index_max_16u") { CheckReal(KERNEL(32f_index_max_16u)); }
TEST_CASE("32f_index_min_16u") { CheckReal(KERNEL(32f_index_min_16u)); }
TEST_CASE("32f_index_max_32u") { CheckReal(KERNEL(32f_index_max_32u)); }
TEST_CASE("32f_index_min_32u") { CheckReal(KERNEL(32f_index_min_32u)); }
TEST_CASE("32fc_index_max_16u") { CheckComplex(KERNEL(32fc_index_max_16u)); }
TEST_CASE("32fc_index_min_16u") { CheckComplex(KERNEL(32fc_index_min_16u)); }
TEST_CASE("32fc_index_max_32u") { CheckComplex(KERNEL(32fc_index_max_32u)); }
TEST_CASE("32fc_index_min_32u") { CheckComplex(KERNEL(32fc_index_min_32u)); }

// It compares by a difference that wraps, so the values must lie within half of their type's range.
TEST_CASE("16i_max_star_16i") {
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  const auto declare = [](tiebreak::Plugin& plugin, const char* name) -> auto& {
    const auto greatest = [=](const int16_t* x, unsigned n) {
      int16_t result = 0;
      volk_16i_max_star_16i_manual(&result, const_cast<int16_t*>(x), n, name);
      return result;
    };
    return plugin.ReduceMax(greatest).ValueRange(-16384, 16383).MaxElements(100'000);
  };
  CheckEach("16i_max_star_16i", volk_16i_max_star_16i_get_func_desc(), declare);
}
