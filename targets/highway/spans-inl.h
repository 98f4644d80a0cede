// The greatest rank in each of many equal spans: rows, or the blocks of a long one. This pass reads
// memory in order and tracks no position, so it keeps up with the cache.
#if defined(TIEBREAK_HIGHWAY_SPANS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TIEBREAK_HIGHWAY_SPANS_INL_H
#undef TIEBREAK_HIGHWAY_SPANS_INL_H
#else
#define TIEBREAK_HIGHWAY_SPANS_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "targets/highway/keys-inl.h"
#include "targets/highway/lanes-inl.h"
#include "targets/highway/microkernels.h"

HWY_BEFORE_NAMESPACE();
namespace tiebreak::highway::HWY_NAMESPACE {

inline constexpr int64_t kMostSpans = 64;
inline constexpr int64_t kLongVectors = 12;  // A longer span repays a load that aligns the rest.

// None if much of what it fetched would lie between the rows.
template <class T>
ReadAhead ReadAheadOfRows(int64_t length, int64_t stride) {
  const int64_t bytes = ReadAheadBytes();
  const int64_t wasted = std::min<int64_t>(stride - length, bytes / sizeof(T));
  return {8 * wasted <= length ? bytes : 0};
}

// The elements by which `at` is past the start of an aligned vector.
template <class T>
HWY_INLINE int64_t Misalignment(const T* at) {
  return static_cast<int64_t>(reinterpret_cast<uintptr_t>(at) / sizeof(T)) &
         (LaneCount(KeyTag<T>()) - 1);
}

#if !HWY_HAVE_SCALABLE && HWY_TARGET != HWY_SCALAR
// Writes the greatest of the lanes that are 0 modulo kCount, then of those that are 1, and so on.
template <size_t kCount, class D>
HWY_INLINE void StoreGreatestOfEvery(D d, hn::Vec<D> v, hn::TFromD<D>* to) {
  if constexpr (hn::MaxLanes(D()) == kCount) {
    hn::StoreU(v, d, to);
  } else {
    const hn::Half<D> half;
    StoreGreatestOfEvery<kCount>(half, hn::Max(hn::LowerHalf(half, v), hn::UpperHalf(half, v)), to);
  }
}
#endif

template <class D, class T = hn::TFromD<D>>
HWY_INLINE T GreatestLane(D d, hn::Vec<D> v) {
  // On RISC-V, Highway 1.4 starts from the least finite float.
  if constexpr (HWY_TARGET == HWY_RVV && hwy::IsFloat<T>()) {
    if (hn::AllTrue(d, hn::Eq(v, hn::Neg(hn::Inf(d))))) return hn::GetLane(v);
  }
  return hn::ReduceMax(d, v);
}

// Writes the greatest lane of each vector. Four together take fewer shuffles than two would apart.
template <class D, class V = hn::Vec<D>>
HWY_INLINE void StoreGreatestLanes(D d, V a, V b, V c, V e, hn::TFromD<D>* to) {
#if !HWY_HAVE_SCALABLE && HWY_TARGET != HWY_SCALAR
  const auto zip = [&](V even, V odd) HWY_ATTR {
    return hn::Max(hn::InterleaveLower(d, even, odd), hn::InterleaveUpper(d, even, odd));
  };
  if constexpr (sizeof(*to) == 8) {  // Interleaving stays within 16 bytes.
    StoreGreatestOfEvery<2>(d, zip(a, b), to);
    StoreGreatestOfEvery<2>(d, zip(c, e), to + 2);
  } else {
    StoreGreatestOfEvery<4>(d, zip(zip(a, c), zip(b, e)), to);
  }
#else
  to[0] = GreatestLane(d, a);
  to[1] = GreatestLane(d, b);
  to[2] = GreatestLane(d, c);
  to[3] = GreatestLane(d, e);
#endif
}

template <class K, class T = K::T, class V = K::V>
HWY_INLINE V GreaterRank(const K keys, const T* one, const T* other,
                         hn::Mask<typename K::D>& unordered) {
  const V a = keys.Rank(hn::LoadU(typename K::D(), one));
  const V b = keys.Rank(hn::LoadU(typename K::D(), other));
  unordered = keys.Watch(unordered, a, b);
  return hn::Max(a, b);
}

// Raises each lane of `best` to its greatest rank in [at, end), a multiple of four vectors.
template <class K, class T = K::T, class V = K::V>
HWY_INLINE V ScanFours(const K keys, ReadAhead ahead, V best, const T* at, const T* end,
                       hn::Mask<typename K::D>& unordered) {
  const int64_t lanes = LaneCount(typename K::D());
  HWY_UNROLL(1)
  for (; at != end; at += 4 * lanes) {
    ahead.Pass(at, 4 * lanes);
    best = hn::Max(best, hn::Max(GreaterRank(keys, at, at + lanes, unordered),
                                 GreaterRank(keys, at + 2 * lanes, at + 3 * lanes, unordered)));
  }
  return best;
}

// Likewise for any span. The last vector may reach back before `at`, as an element seen twice does
// no harm.
template <class K, class T = K::T, class V = K::V>
HWY_INLINE V Scan(const K keys, ReadAhead ahead, V best, const T* at, const T* end,
                  hn::Mask<typename K::D>& unordered) {
  const int64_t lanes = LaneCount(typename K::D());
  const T* const rest = at + ((end - at) & -(4 * lanes));
  best = ScanFours(keys, ahead, best, at, rest, unordered);
  if (rest == end) return best;
  ahead.Pass(rest, 4 * lanes);
  const T* const last = end - lanes;
  if (last - rest > lanes) {
    best =
        hn::Max(best, GreaterRank(keys, rest + lanes, std::min(rest + 2 * lanes, last), unordered));
  }
  return hn::Max(best, GreaterRank(keys, std::min(rest, last), last, unordered));
}

// For `count` spans of a vector or more, at these offsets. Rounds the count of `ranks` up to a
// multiple of 4. False if it met an element that `keys` cannot order.
template <class K, class T = K::T, class V = K::V>
HWY_NOINLINE bool GreatestRanks(const K keys, const ReadAhead ahead, const T* data,
                                const int64_t* offsets, int64_t count, int64_t length,
                                T* HWY_RESTRICT ranks) {
  const typename K::D d;
  const int64_t lanes = LaneCount(d);
  auto unordered = hn::MaskFalse(d);
  alignas(kMostVectorBytes) T four[4][hn::MaxLanes(typename K::D())] = {};
  for (int64_t i = 0; i < count; i += 4) {
    const int64_t some = std::min<int64_t>(4, count - i);
    HWY_UNROLL(1)
    for (int64_t j = 0; j < some; ++j) {
      const T* const from = data + offsets[i + j];
      const int64_t head = length > kLongVectors * lanes ? -Misalignment(from) & (lanes - 1) : 0;
      V best = hn::Set(d, K::kLeast);
      if (head != 0) best = keys.Rank(hn::LoadU(d, from));
      unordered = keys.Watch(unordered, best, best);
      hn::Store(Scan(keys, ahead, best, from + head, from + length, unordered), d, four[j]);
    }
    StoreGreatestLanes(d, hn::Load(d, four[0]), hn::Load(d, four[1]), hn::Load(d, four[2]),
                       hn::Load(d, four[3]), ranks + i);
  }
  return hn::AllFalse(d, unordered);
}

}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
