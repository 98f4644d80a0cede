// MinValue, MaxValue, Find and FindIf of hwy/contrib/algo. The file includes itself for each
// target.
#include <tiebreak/check.h>

#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <iostream>

#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE2 | HWY_EMU128 | HWY_SCALAR))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "min_max.cc"
#include <hwy/foreach_target.h>
// These must follow it.
#include <hwy/contrib/algo/find-inl.h>
#include <hwy/contrib/algo/minmax-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace checks::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
T Greatest(const T* x, size_t n) {
  return hn::MaxValue(hn::ScalableTag<T>(), x, n);
}

template <class T>
T Least(const T* x, size_t n) {
  return hn::MinValue(hn::ScalableTag<T>(), x, n);
}

template <class T>
size_t FindGreatest(const T* x, size_t n) {
  return hn::Find(hn::ScalableTag<T>(), Greatest(x, n), x, n);
}

template <class T>
size_t FindLeast(const T* x, size_t n) {
  const T least = Least(x, n);
  const auto is_least = [=](auto d, auto lanes) HWY_ATTR { return Eq(lanes, Set(d, least)); };
  return hn::FindIf(hn::ScalableTag<T>(), x, n, is_least);
}

// The manual leaves Min and Max of NaN to the target.
template <class T>
void DeclareType(tiebreak::Plugin& plugin) {
  const char* name = hwy::TargetName(HWY_TARGET);
  plugin.ReduceMax(Greatest<T>).Name(name).Without("nan").Profile("open");
  plugin.ReduceMin(Least<T>).Name(name).Without("nan").Profile("open");
  plugin.Argmax(FindGreatest<T>).Name(name).Without("nan");
  plugin.Argmin(FindLeast<T>).Name(name).Without("nan");
}

[[maybe_unused]] void Declare(tiebreak::Plugin& plugin) {
  DeclareType<float>(plugin);
  DeclareType<int8_t>(plugin);
  DeclareType<uint64_t>(plugin);
}

}  // namespace
}  // namespace checks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace checks {

HWY_EXPORT(Declare);

TEST_CASE("algo") {
  tiebreak::Plugin plugin;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    HWY_DYNAMIC_DISPATCH(Declare)(plugin);
  }
  hwy::SetSupportedTargetsForTest(0);
  const tiebreak::Result result = tiebreak::Check(plugin, {.max_elements = 100'000});
  std::cout << result.text << std::flush;
  CHECK(result.ok);
}

}  // namespace checks
#endif
