// Sifting a row for elements above a bar, and sorting.
#include <algorithm>
#include <cstdint>

#include "targets/highway/microkernels.h"

#define VQSORT_ONLY_STATIC 1  // Each instruction set gets its own, and no library is needed.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "targets/highway/select_microkernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/sort/vqsort-inl.h>
#include <hwy/highway.h>

#include "targets/highway/keys-inl.h"
#include "targets/highway/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiebreak::highway::HWY_NAMESPACE {
namespace {

template <class K>
int64_t CollectWith(const K& rule, const Stretch& stretch, std::optional<int64_t> bar,
                    int64_t* keys, int64_t* indices) {
  using T = K::T;
  const typename K::D d;
  // Turning every bit over reverses the order of keys, NaN included.
  const auto turn = hn::Set(d, stretch.direction == Direction::kMin ? T{-1} : T{0});
  const auto limit = hn::Set(d, static_cast<T>(bar.value_or(0)));
  int64_t taken = 0;
  ForEachVector(d, stretch.count, [&](auto part) HWY_ATTR {
    const auto vector = hn::Xor(rule.Of(part.Load(d, stretch.data)), turn);
    if (bar && hn::AllFalse(d, hn::Gt(vector, limit))) return;
    T lanes[hn::MaxLanes(typename K::D())];
    hn::StoreU(vector, d, lanes);
    for (size_t lane = 0; lane < part.count; ++lane) {
      keys[taken] = lanes[lane];  // NOLINT(bugprone-signed-char-misuse): keys are signed.
      indices[taken] = stretch.first + part.at + static_cast<int64_t>(lane);
      taken += !bar || keys[taken] > *bar ? 1 : 0;
    }
  });
  return taken;
}

int64_t Collect(const Stretch& stretch, std::optional<int64_t> bar, int64_t* keys,
                int64_t* indices) {
  int64_t taken = 0;
  VisitKeys(stretch.dtype, KeyRule(stretch.dtype, Direction::kMax), [&](const auto& rule) HWY_ATTR {
    taken = CollectWith(rule, stretch, bar, keys, indices);
  });
  return taken;
}

void Sort(uint64_t* items, int64_t count) {
#if HWY_MAX_BYTES > 16
  hn::VQSortStatic(items, static_cast<size_t>(count), hwy::SortAscending());
#else  // Two lanes gain too little to pay for the time that VQSort takes to compile.
  std::sort(items, items + count);
#endif
}

constexpr SelectMicrokernels kMicrokernels{Collect, Sort};

}  // namespace
}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiebreak::highway {

SelectMicrokernels SelectMicrokernelsFor(int64_t target) { TIEBREAK_RETURN_MICROKERNELS(); }

}  // namespace tiebreak::highway
#endif
