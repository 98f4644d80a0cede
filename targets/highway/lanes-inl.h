// Loads and masks that the searches and the selection share.
#if defined(TIEBREAK_HIGHWAY_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TIEBREAK_HIGHWAY_LANES_INL_H
#undef TIEBREAK_HIGHWAY_LANES_INL_H
#else
#define TIEBREAK_HIGHWAY_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace tiebreak::highway::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
HWY_INLINE int64_t LaneCount(D d) {
  return static_cast<int64_t>(hn::Lanes(d));
}

// Highway's FirstN takes no count that a lane could not hold.
template <class D>
HWY_INLINE hn::Mask<D> FirstLanes(D d, int64_t count) {
  return hn::FirstN(d, std::min(count, LaneCount(d)));
}

// A hint, so the place `ahead` elements on need not exist. By default it asks for the second-level
// cache, which can wait for more lines at once than the first.
template <int kLevel = 2, class T>
HWY_INLINE void Prefetch(const T* from, int64_t ahead) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(from) + ahead * sizeof(T);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): such a pointer may not be made by addition.
  __builtin_prefetch(reinterpret_cast<const T*>(address), 0, 4 - kLevel);
}

// Prefetches for a pass that reads memory nearly in order. It costs little if the data is cached.
struct ReadAhead {
  // The pass is about to read `count` elements, from `skipped` past `at` on.
  template <class T>
  HWY_INLINE void Pass(const T* at, int64_t count, int64_t skipped = 0) const {
    if (bytes == 0) return;
    for (int64_t i = 0; i < count * int64_t{sizeof(T)}; i += 64) {
      Prefetch<1>(reinterpret_cast<const char*>(at), bytes + skipped * int64_t{sizeof(T)} + i);
    }
  }

  int64_t bytes = 0;  // None. It is negative for a pass that goes backwards.
};

template <class D>
HWY_NOINLINE void CopyLanes(D d, const hn::TFromD<D>* from, int64_t count, hn::TFromD<D>* to) {
  hn::StoreU(hn::LoadN(d, from, count), d, to);
}

// The first `count` lanes come from `at`, and the others hold anything. Without masked loads that
// is slow, unless a whole vector lies before `dense_end`: up to there, every element is the call's.
template <class D, class T = hn::TFromD<D>>
HWY_INLINE hn::Vec<D> LoadFirst(D d, const T* at, int64_t count, const T* dense_end) {
  if constexpr (!HWY_MEM_OPS_MIGHT_FAULT) return hn::LoadN(d, at, count);
  T copy[hn::MaxLanes(D())];
  if (HWY_UNLIKELY(dense_end - at < LaneCount(d) && count < LaneCount(d))) {
    CopyLanes(d, at, count, copy);
    at = copy;
  }
  return hn::LoadU(d, at);
}

// From as many numbers of the same signedness, which may be narrower.
template <class D, class U>
HWY_INLINE hn::Vec<D> LoadWidened(D d, const U* at) {
  if constexpr (sizeof(U) == sizeof(hn::TFromD<D>)) {
    return hn::LoadU(d, at);
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<U, D>(), at));
  }
}

// Bit i is lane i, of at most 64.
template <class D>
HWY_INLINE uint64_t MaskBits(D d, hn::Mask<D> mask) {
#if HWY_HAVE_SCALABLE
  uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
#else
  return hn::BitsFromMask(d, mask);
#endif
}

// The lowest `count` bits, for a count from 1 to 64.
HWY_INLINE uint64_t LowBits(int64_t count) { return ~uint64_t{0} >> (64 - count); }

}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
