// Searches along rows.
//
// A long row is cut into 4 KB blocks. One pass finds each block's best key without tracking any
// position, and only the winning block is read again. A maximum or minimum needs no second look
// unless it is a zero or a NaN, whose bits the key does not tell.
#include <algorithm>

#include "targets/highway/microkernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "targets/highway/row_microkernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "targets/highway/keys-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiebreak::highway::HWY_NAMESPACE {
namespace {

constexpr int64_t kBlockBytes = 4096;
// A longer row comes from memory, where prefetching helps. In the cache it only takes up loads.
constexpr size_t kCachedBytes = 16 << 20;

template <class D>
HWY_INLINE int64_t WinningLane(D d, hn::Mask<D> tied, Tie tie) {
  return static_cast<int64_t>(tie == Tie::kFirst ? hn::FindKnownFirstTrue(d, tied)
                                                 : hn::FindKnownLastTrue(d, tied));
}

// For a row that fits in one vector.
template <class K, class T = K::T>
HWY_INLINE int64_t ShortRow(K keys, const T* row, int64_t length, Tie tie) {
  const typename K::D d;
  const auto used = hn::FirstN(d, length);
  const auto key = hn::IfThenElse(used, keys.Of(hn::LoadN(d, row, length)), hn::Set(d, K::kLeast));
  return WinningLane(d, hn::And(used, hn::Eq(key, hn::MaxOfLanes(d, key))), tie);
}

// For a row of one to four vectors, which may overlap; its best key may be known already. No branch
// depends on the data.
template <class K, class T = K::T, class V = K::V>
HWY_INLINE int64_t MediumRow(K keys, const T* row, int64_t length, Tie tie,
                             const T* known = nullptr) {
  const typename K::D d;
  const int64_t last = length - LaneCount(d);
  const auto place = [&](int64_t i) HWY_ATTR {
    return std::min((tie == Tie::kFirst ? i : 3 - i) * LaneCount(d), last);
  };
  const V a = keys.Of(hn::LoadU(d, row + place(0)));
  const V b = keys.Of(hn::LoadU(d, row + place(1)));
  const V c = keys.Of(hn::LoadU(d, row + place(2)));
  const V e = keys.Of(hn::LoadU(d, row + place(3)));
  const V of_two = hn::Max(a, b);
  const V of_three = hn::Max(of_two, c);
  const V best = known != nullptr ? hn::Set(d, *known) : hn::MaxOfLanes(d, hn::Max(of_three, e));
  const auto lacks = [&](V some) HWY_ATTR { return int64_t{hn::AllFalse(d, hn::Eq(some, best))}; };
  const int64_t at = place(lacks(a) + lacks(of_two) + lacks(of_three));
  return at + WinningLane(d, hn::Eq(keys.Of(hn::LoadU(d, row + at)), best), tie);
}

// Gives `take` four vectors at a time, to cover all but the first vector of [begin, end), which is
// at least four. The loads overlap so that most are aligned: an element seen twice does no harm.
template <class T, class Taker>
HWY_INLINE void Scan(const T* begin, const T* end, bool uncached, const Taker& take) {
  const hn::ScalableTag<T> d;
  const int64_t lanes = LaneCount(d);
  const auto take_four = [&](const T* at) HWY_ATTR {
    take(hn::LoadU(d, at), hn::LoadU(d, at + lanes), hn::LoadU(d, at + 2 * lanes),
         hn::LoadU(d, at + 3 * lanes));
  };
  const T* const last = end - 4 * lanes;
  begin += lanes - static_cast<int64_t>(reinterpret_cast<uintptr_t>(begin) / sizeof(T) % lanes);
  for (; uncached && begin < last; begin += 4 * lanes) {
    for (size_t line = 0; line < 4 * lanes * sizeof(T); line += 64) {
      Prefetch(begin, (kBlockBytes + line) / sizeof(T));
    }
    take_four(begin);
  }
  for (; begin < last; begin += 4 * lanes) take_four(begin);
  take_four(last);
}

template <class T, class Rank>
HWY_INLINE auto GreatestRank(const T* begin, const T* end, bool uncached, const Rank& rank) {
  const hn::ScalableTag<T> d;
  using V = hn::Vec<decltype(d)>;
  auto best = rank(hn::LoadU(d, begin));
  Scan(begin, end, uncached, [&](V a, V b, V c, V e) HWY_ATTR {
    best = hn::Max(best, hn::Max(hn::Max(rank(a), rank(b)), hn::Max(rank(c), rank(e))));
  });
  return hn::BitCast(d, best);
}

// A float's key takes many steps, so both of these find the best floats first, on their bits.
#if HWY_NATIVE_MASK
// On the winning side of zero, the bits are in order already. On the other, infinity minus the bits
// is, and that wraps NaN round to the top. Mirroring again gives the float back, or another NaN.
template <class K, class T = K::T, class V = K::V>
HWY_INLINE V BestFloatKeys(K keys, const T* begin, const T* end, bool uncached) {
  const typename K::D d;
  const hn::RebindToUnsigned<typename K::D> du;
  // Given a constant, the compiler would test the sign instead, on the one port that Max has.
  const V zero = hn::Set(d, static_cast<T>(keys.infinity & 1));
  const auto mirror = [&](V v) HWY_ATTR { return hn::Sub(hn::Set(d, keys.infinity), v); };
  const auto for_max = [&](V v) HWY_ATTR { return hn::IfThenElse(hn::Lt(v, zero), mirror(v), v); };
  const auto for_min = [&](V v) HWY_ATTR { return hn::IfThenElse(hn::Lt(v, zero), v, mirror(v)); };
  if (keys.flip == 0) return keys.Of(for_max(GreatestRank(begin, end, uncached, for_max)));
  const auto as_unsigned = [&](V v) HWY_ATTR { return hn::BitCast(du, for_min(v)); };
  return keys.Of(for_min(GreatestRank(begin, end, uncached, as_unsigned)));
}
#else
// Without masked operations this is quicker: in either direction, the best float is the signed
// maximum, the signed minimum or the unsigned maximum of the bits.
template <class K, class T = K::T, class V = K::V>
HWY_INLINE V BestFloatKeys(K keys, const T* begin, const T* end, bool uncached) {
  const typename K::D d;
  const hn::RebindToUnsigned<typename K::D> du;
  const auto unsigned_max = [&](V a, V b) HWY_ATTR {
    return hn::BitCast(d, hn::Max(hn::BitCast(du, a), hn::BitCast(du, b)));
  };
  V high = hn::LoadU(d, begin);
  V low = high;
  V far = high;
  Scan(begin, end, uncached, [&](V a, V b, V c, V e) HWY_ATTR {
    high = hn::Max(high, hn::Max(hn::Max(a, b), hn::Max(c, e)));
    low = hn::Min(low, hn::Min(hn::Min(a, b), hn::Min(c, e)));
    far = unsigned_max(far, unsigned_max(unsigned_max(a, b), unsigned_max(c, e)));
  });
  return hn::Max(keys.Of(high), hn::Max(keys.Of(low), keys.Of(far)));
}
#endif

template <class K, class T = K::T, class V = K::V>
HWY_INLINE T BestKey(K keys, const T* begin, const T* end, bool uncached) {
  const typename K::D d;
  if constexpr (K::kFloat) {
    return hn::ReduceMax(d, BestFloatKeys(keys, begin, end, uncached));
  } else {
    const auto key = [&](V v) HWY_ATTR { return keys.Of(v); };
    return hn::ReduceMax(d, GreatestRank(begin, end, uncached, key));
  }
}

// The bits of an element that has `key`, if that is not the key of NaN.
template <class K, class T = K::T>
HWY_INLINE T BitsOf(K keys, T key) {
  return static_cast<T>((K::kFloat && key < 0 ? -key | K::kLeast : key) ^ keys.flip);
}

template <class K, class T = K::T>
HWY_INLINE bool TellsBits(T key) {
  return !K::kFloat || (key != 0 && key != K::kGreatest);
}

// Where the first or last element with the block's best `key` is. Whole groups of four vectors are
// passed over by comparing bits, and MediumRow does the rest.
template <class K, class T = K::T, class V = K::V>
HWY_INLINE int64_t FindKey(K keys, const T* block, int64_t length, T key, Tie tie) {
  const typename K::D d;
  const int64_t lanes = LaneCount(d);
  const int64_t group = 4 * lanes;
  const int64_t step = tie == Tie::kFirst ? group : -group;
  int64_t at = tie == Tie::kFirst ? 0 : length - group;
  const auto pass_over = [&](const auto& matches) HWY_ATTR {
    const auto in = [&](int64_t i)
                        HWY_ATTR { return matches(hn::LoadU(d, block + at + i * lanes)); };
    for (int64_t left = length; left > group; left -= group, at += step) {
      if (!hn::AllFalse(d, hn::Or(hn::Or(in(0), in(1)), hn::Or(in(2), in(3))))) break;
    }
  };
  if (TellsBits<K>(key)) {
    const V bits = hn::Set(d, BitsOf(keys, key));
    pass_over([&](V raw) HWY_ATTR { return hn::Eq(raw, bits); });
  } else {
    pass_over([&](V raw) HWY_ATTR { return hn::Eq(keys.Of(raw), hn::Set(d, key)); });
  }
  at = std::clamp<int64_t>(at, 0, length - group);
  return at + MediumRow(keys, block + at, group, tie, &key);
}

template <class T>
struct Block {
  T key;
  int64_t begin;
  int64_t length;
};

template <class K, class T = K::T>
HWY_INLINE Block<T> WinningBlock(K keys, const T* row, int64_t length, Tie tie) {
  constexpr auto kBlock = static_cast<int64_t>(kBlockBytes / sizeof(T));
  Block<T> best{};
  for (int64_t begin = 0, end = 0; begin < length; begin = end) {
    end = length - begin < kBlock + 4 * LaneCount(typename K::D()) ? length : begin + kBlock;
    const T key = BestKey(keys, row + begin, row + end, length * sizeof(T) > kCachedBytes);
    if (begin == 0 || key > best.key || (key == best.key && tie == Tie::kLast)) {
      best = {key, begin, end - begin};
    }
  }
  return best;
}

// One of `winners` and `values` is null.
template <class K, class T = K::T>
HWY_NOINLINE void RowsOf(K keys, const Search search, int64_t* HWY_RESTRICT winners,
                         std::byte* HWY_RESTRICT values) {
  const int64_t lanes = LaneCount(typename K::D());
  const auto row = [&](int64_t i) {
    return reinterpret_cast<const T*>(search.data) + i * search.stride;
  };
  const auto answer = [&](int64_t i, int64_t winner) {
    if (values == nullptr)
      winners[i] = winner;
    else
      reinterpret_cast<T*>(values)[i] = row(i)[winner];
  };
  if (search.length <= lanes) {
    for (int64_t i = 0; i < search.count; ++i)
      answer(i, ShortRow(keys, row(i), search.length, search.tie));
  } else if (search.length <= 4 * lanes) {
    for (int64_t i = 0; i < search.count; ++i)
      answer(i, MediumRow(keys, row(i), search.length, search.tie));
  } else {
    // The second look at a row comes after the first at the next, which hides the wait for its key.
    Block<T> next{};
    for (int64_t i = -1; i < search.count; ++i) {
      const auto [key, begin, length] = next;
      if (i + 1 < search.count) next = WinningBlock(keys, row(i + 1), search.length, search.tie);
      if (i < 0) continue;
      if (values != nullptr && TellsBits<K>(key)) {
        reinterpret_cast<T*>(values)[i] = BitsOf(keys, key);
      } else {
        answer(i, begin + FindKey(keys, row(i) + begin, length, key, search.tie));
      }
    }
  }
}

void Rows(const Search& search, int64_t* winners) {
  VisitKeys(search.dtype, search.rule, [&](auto keys) { RowsOf(keys, search, winners, nullptr); });
}
void RowValues(const Search& search, std::byte* values) {
  VisitKeys(search.dtype, search.rule, [&](auto keys) { RowsOf(keys, search, nullptr, values); });
}

constexpr SearchMicrokernels kMicrokernels{Rows, RowValues};

}  // namespace
}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiebreak::highway {

SearchMicrokernels RowMicrokernelsFor(int64_t target) { TIEBREAK_RETURN_MICROKERNELS(); }

}  // namespace tiebreak::highway
#endif
