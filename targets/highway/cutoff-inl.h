// Finding the greatest k in an array of keys, by counting them rather than sorting them. Each array
// is padded to whole vectors with the least key.
#if defined(TIEBREAK_HIGHWAY_CUTOFF_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TIEBREAK_HIGHWAY_CUTOFF_INL_H
#undef TIEBREAK_HIGHWAY_CUTOFF_INL_H
#else
#define TIEBREAK_HIGHWAY_CUTOFF_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>

#include "targets/highway/keys-inl.h"
#include "targets/highway/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiebreak::highway::HWY_NAMESPACE {

// The keys above `key`, and the first `ties` of those that equal it.
template <class T>
struct Cutoff {
  T key;
  int64_t ties;
};

// Adds `one` to the lanes that `mask` names.
template <class D>
HWY_INLINE hn::Vec<D> Tally(D d, hn::Vec<D> counts, hn::Mask<D> mask, hn::TFromD<D> one = 1) {
  return HWY_NATIVE_MASK ? hn::MaskedAddOr(counts, mask, counts, hn::Set(d, one))
                         : hn::Sub(counts, hn::VecFromMask(d, mask));
}

template <class T>
HWY_INLINE int64_t CountAbove(const T* keys, int64_t count, T bar) {
  const KeyTag<T> d;
  const int64_t lanes = LaneCount(d);
  const auto above = [&](int64_t at)
                         HWY_ATTR { return hn::Gt(hn::LoadU(d, keys + at), hn::Set(d, bar)); };
  int64_t total = 0;
  int64_t at = 0;
  if constexpr (sizeof(T) >= 4) {  // A narrower lane could not hold the count.
    T one = 1;
    hwy::PreventElision(one);  // If clang knew it, it would first turn each mask into a vector.
    auto even = hn::Zero(d);
    auto odd = hn::Zero(d);
    HWY_UNROLL(2)
    for (; at + lanes < count; at += 2 * lanes) {
      even = Tally(d, even, above(at), one);
      odd = Tally(d, odd, above(at + lanes), one);
    }
    total = hn::ReduceSum(d, hn::Add(even, odd));
  }
  for (; at < count; at += lanes) total += hn::CountTrue(d, above(at));
  return total;
}

// Copies the keys from `low` to `high`, pads them, and gives their number. The padding may be among
// them. `to` needs room for two more vectors.
template <class T>
HWY_INLINE int64_t KeepBetween(const T* keys, int64_t count, T low, T high, T* HWY_RESTRICT to) {
  const KeyTag<T> d;
  int64_t kept = 0;
  for (int64_t at = 0; at < count; at += LaneCount(d)) {
    const auto some = hn::LoadU(d, keys + at);
    const auto between = hn::And(hn::Ge(some, hn::Set(d, low)), hn::Le(some, hn::Set(d, high)));
    hn::StoreU(hn::Compress(some, between), d, to + kept);
    kept += hn::CountTrue(d, between);
  }
  hn::StoreU(hn::Set(d, hwy::LimitsMin<T>()), d, to + kept);
  return kept;
}

inline constexpr int64_t kMostKept = 512;

// One that from `least` to `most` of the keys pass, by bisection. There are at least `least`. Once
// few of many keys are in doubt, the later rounds count only those.
template <class T>
HWY_NOINLINE Cutoff<T> FindCutoff(const T* keys, int64_t count, int64_t least, int64_t most) {
  using U = hwy::MakeUnsigned<T>;
  const KeyTag<T> d;
  const int64_t lanes = LaneCount(d);
  auto lows = hn::Set(d, keys[0]);
  auto highs = lows;
  for (int64_t at = 0; at < count; at += lanes) {
    const auto some = hn::LoadU(d, keys + at);
    highs = hn::Max(highs, some);
    if (at + lanes <= count) lows = hn::Min(lows, some);
    if (at + lanes > count)
      lows = hn::Min(lows, hn::IfThenElse(hn::FirstN(d, count - at), some, lows));
  }
  T low = hn::ReduceMin(d, lows);
  T high = hn::ReduceMax(d, highs);
  int64_t from_low = count;
  int64_t above_high = 0;
  int64_t set_aside = 0;  // Those above the kept keys.
  T few[kMostKept + 2 * hn::MaxLanes(KeyTag<T>())];
  while (low < high) {
    if constexpr (sizeof(T) >= 4) {  // Narrower keys take few rounds, and are slow to compress.
      if (keys != few && count > kMostKept / 4 &&
          from_low - above_high <= std::min(count / 4, kMostKept)) {
        count = KeepBetween(keys, count, low, high, few);
        keys = few;
        set_aside = above_high;
      }
    }
    const auto half = static_cast<U>(static_cast<U>(high) - static_cast<U>(low)) / 2;
    const auto middle = static_cast<T>(low + static_cast<T>(half));
    const int64_t above = set_aside + CountAbove(keys, count, middle);
    if (static_cast<uint64_t>(above - least) <= static_cast<uint64_t>(most - least)) {
      return {static_cast<T>(middle + 1), above};
    }
    low = above > most ? static_cast<T>(middle + 1) : low;
    high = above > most ? high : middle;
    from_low = above > most ? above : from_low;
    above_high = above > most ? above_high : above;
  }
  return {low, least - above_high};
}

inline constexpr auto kPlacesInByte = [] {
  std::array<std::array<uint8_t, 8>, 256> table{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    for (unsigned rest = byte, i = 0; rest != 0; rest &= rest - 1) {
      table[byte][i++] = static_cast<uint8_t>(std::countr_zero(rest));
    }
  }
  return table;
}();

// Writes the places of the set bits, counted from `first`, and up to 8 of anything.
HWY_INLINE int64_t ListBits(uint64_t bits, int64_t first, int64_t* places) {
  const auto count = static_cast<int64_t>(hwy::PopCount(bits));
  if (count > 16) {
    const KeyTag<uint64_t> d;
    auto origin = hn::Set(d, first);
    for (int at = 0; at < 64; at += 8, origin = hn::Add(origin, hn::Set(d, 8))) {
      const auto byte = static_cast<uint8_t>(bits >> at);
      for (int64_t i = 0; i < 8; i += LaneCount(d)) {
        hn::StoreU(hn::Add(origin, LoadWidened(d, kPlacesInByte[byte].data() + i)), d,
                   reinterpret_cast<uint64_t*>(places + i));
      }
      places += hwy::PopCount(byte);
    }
    return count;
  }
  do {  // Four at a time, so that a sparse word takes no branch on its data.
    for (int i = 0; i < 4; ++i, bits &= bits - 1) {
      int64_t place = first + std::countr_zero(bits);
      hwy::PreventElision(place);  // Clang would vectorise the four, which is slower.
      *places++ = place;
    }
  } while (bits != 0);
  return count;
}

// Lists the places of the keys that pass, as ListBits does, and gives their number.
template <class T>
HWY_NOINLINE int64_t ListPassing(const T* keys, int64_t count, Cutoff<T> cutoff, int64_t* places) {
  const KeyTag<T> d;
  const auto bar = hn::Set(d, cutoff.key);
  int64_t listed = 0;
  for (int64_t first = 0; first < count; first += 64) {
    const int64_t length = std::min<int64_t>(64, count - first);
    uint64_t above = 0;
    uint64_t equal = 0;
    const auto compare = [&](int64_t end) HWY_ATTR {
      for (int64_t at = 0; at < end; at += LaneCount(d)) {
        const auto some = hn::LoadU(d, keys + first + at);
        above |= MaskBits(d, hn::Gt(some, bar)) << at;
        equal |= MaskBits(d, hn::Eq(some, bar)) << at;
      }
    };
    length == 64 ? compare(64) : compare(length);  // A constant unrolls the loop.
    // The padding comes after every real tie.
    equal &= LowBits(length);
    const auto tied = static_cast<int64_t>(hwy::PopCount(equal));
    for (int64_t extra = tied - cutoff.ties; extra > 0 && cutoff.ties > 0; --extra) {
      equal ^= std::bit_floor(equal);
    }
    above |= cutoff.ties > 0 ? equal : 0;
    cutoff.ties -= tied;
    listed += ListBits(above, first, places + listed);
  }
  return listed;
}

inline constexpr int64_t kMostPaired = 64;  // Keys that are compared each with each.

// For each lane of `some`, how many of the keys are greater.
template <class T, class V = hn::Vec<KeyTag<T>>>
HWY_INLINE V CountGreater(const T* keys, int64_t count, V some) {
  const KeyTag<T> d;
  const int64_t step = std::min<int64_t>(LaneCount(d), 8);  // The padding has this many.
  V greater = hn::Zero(d);
  for (int64_t first = 0; first < count; first += step) {
    V more = hn::Zero(d);
    for (int64_t i = 0; i < step; ++i) {
      more = Tally(d, more, hn::Gt(hn::Set(d, keys[first + i]), some));
    }
    greater = hn::Add(greater, more);
  }
  return greater;
}

// The k-th greatest of at most kMostPaired keys.
template <class T>
HWY_INLINE T KthOfFew(const T* keys, int64_t count, int64_t k) {
  const KeyTag<T> d;
  auto kth = hn::Set(d, hwy::LimitsMax<T>());
  for (int64_t at = 0; at < count; at += LaneCount(d)) {
    const auto some = hn::LoadU(d, keys + at);
    const auto within = hn::Lt(CountGreater(keys, count, some), hn::Set(d, static_cast<T>(k)));
    kth = hn::Min(kth, hn::IfThenElse(within, some, kth));
  }
  return hn::ReduceMin(d, kth);
}

// Calls `take(i, place)` for the first k that SortPlaces would list, of at most kMostPaired keys.
template <class T, class Taker>
HWY_INLINE void TakeBestOfFew(const T* keys, int64_t count, int64_t k, const Taker& take) {
  const KeyTag<T> d;
  const int64_t lanes = LaneCount(d);
  const auto early = CountGreater(keys, count, hn::LoadU(d, keys));
  T later[kMostPaired + kMostVectorBytes];  // GCC cannot tell that less would do.
  for (int64_t at = lanes; at < count; at += lanes) {
    hn::StoreU(CountGreater(keys, count, hn::LoadU(d, keys + at)), d, later + at);
  }
  // Equal keys have the same count, so they turn up together and leave one by one.
  uint64_t waiting = 0;
  auto wanted = hn::Zero(d);
  HWY_UNROLL(1)
  for (int64_t i = 0; i < k; ++i, waiting &= waiting - 1, wanted = hn::Add(wanted, hn::Set(d, 1))) {
    waiting |= MaskBits(d, hn::Eq(early, wanted));
    HWY_UNROLL(1)
    for (int64_t at = lanes; HWY_UNLIKELY(at < count); at += lanes) {
      waiting |= MaskBits(d, hn::Eq(hn::LoadU(d, later + at), wanted)) << at;
    }
    take(i, static_cast<int64_t>(hwy::Num0BitsBelowLS1Bit_Nonzero64(waiting)));
  }
}

}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
