// The searches behind argmax, argmin, the reductions and pooling.
//
// A long row is cut into 4 KB blocks. One pass finds each block's best key without tracking any
// position, and only the winning block is read again. Columns keep a best key and a step number
// per lane, and take four steps for each load and store of that state.
#include <algorithm>
#include <cstring>

#include "targets/highway/leaves.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "targets/highway/reduce_leaves.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "targets/highway/keys-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiebreak::highway::HWY_NAMESPACE {
namespace {

constexpr int64_t kBlockBytes = 4096;

template <class D>
HWY_INLINE int64_t LaneCount(D d) {
  return static_cast<int64_t>(hn::Lanes(d));
}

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

// The best key of [begin, end) is in some lane of the result. `end - begin` is at least a vector,
// so a last load can overlap the one before it: seeing an element twice changes no maximum.
template <class K, class T = K::T, class V = K::V>
HWY_INLINE V BestKeys(K keys, const T* begin, const T* end) {
  const typename K::D d;
  const hn::RebindToUnsigned<typename K::D> du;
  const int64_t lanes = LaneCount(d);
  const auto unsigned_max = [&](V a, V b) HWY_ATTR {
    return hn::BitCast(d, hn::Max(hn::BitCast(du, a), hn::BitCast(du, b)));
  };
  // Floats are ordered by sign and magnitude, so in either direction the best one is the signed
  // maximum, the signed minimum or the unsigned maximum of the bits. Only those need a key.
  const auto load = [&](const T* at) HWY_ATTR {
    return K::kFloat ? hn::LoadU(d, at) : keys.Of(hn::LoadU(d, at));
  };
  V high = load(end - lanes);
  V low = high;
  V far = high;
  for (; end - begin >= 4 * lanes; begin += 4 * lanes) {
    const V a = load(begin);
    const V b = load(begin + lanes);
    const V c = load(begin + 2 * lanes);
    const V e = load(begin + 3 * lanes);
    high = hn::Max(high, hn::Max(hn::Max(a, b), hn::Max(c, e)));
    low = hn::Min(low, hn::Min(hn::Min(a, b), hn::Min(c, e)));
    far = unsigned_max(far, unsigned_max(unsigned_max(a, b), unsigned_max(c, e)));
  }
  for (; end - begin > lanes; begin += lanes) {
    high = hn::Max(high, load(begin));
    low = hn::Min(low, load(begin));
    far = unsigned_max(far, load(begin));
  }
  return K::kFloat ? hn::Max(keys.Of(high), hn::Max(keys.Of(low), keys.Of(far))) : high;
}

// The first or last of at least a vector of elements for which `matches`; there must be one.
template <class D, class Predicate>
HWY_INLINE int64_t Find(D d, const hn::TFromD<D>* block, int64_t length, Tie tie,
                        const Predicate& matches) {
  const int64_t last = length - LaneCount(d);
  for (int64_t done = 0;; done += LaneCount(d)) {
    const int64_t at = tie == Tie::kFirst ? std::min(done, last) : last - std::min(done, last);
    const auto tied = matches(hn::LoadU(d, block + at));
    if (!hn::AllFalse(d, tied)) return at + WinningLane(d, tied, tie);
  }
}

// Turns the key back into bits, so that the search need not compute any keys.
template <class K, class T = K::T, class V = K::V>
HWY_INLINE int64_t FindKey(K keys, const T* block, int64_t length, T key, Tie tie) {
  const typename K::D d;
  auto bits = static_cast<T>(key ^ keys.flip);
  T compared = -1;
  if constexpr (K::kFloat) {
    if (key == K::kGreatest) {
      return Find(d, block, length, tie, [&](V raw) HWY_ATTR { return keys.IsNaN(raw); });
    }
    if (key < 0) bits = static_cast<T>((-key | K::kLeast) ^ keys.flip);
    if (key == 0) compared = K::kGreatest;
  }
  return Find(d, block, length, tie, [&](V raw) HWY_ATTR {
    return hn::Eq(hn::And(raw, hn::Set(d, compared)), hn::Set(d, static_cast<T>(bits & compared)));
  });
}

template <class K, class T = K::T>
HWY_INLINE int64_t LongRow(K keys, const T* row, int64_t length, Tie tie) {
  constexpr auto kBlock = static_cast<int64_t>(kBlockBytes / sizeof(T));
  const typename K::D d;
  T best = K::kLeast;
  int64_t best_begin = 0;
  int64_t best_end = 0;
  for (int64_t begin = 0, end = 0; begin < length; begin = end) {
    end = length - begin < kBlock + LaneCount(d) ? length : begin + kBlock;
    const T key = hn::ReduceMax(d, BestKeys(keys, row + begin, row + end));
    if (begin == 0 || key > best || (key == best && tie == Tie::kLast)) {
      best = key;
      best_begin = begin;
      best_end = end;
    }
  }
  return best_begin + FindKey(keys, row + best_begin, best_end - best_begin, best, tie);
}

template <class K>
HWY_NOINLINE void RowsOf(K keys, const Search search, int64_t* HWY_RESTRICT winners) {
  const auto* data = reinterpret_cast<const K::T*>(search.data);
  if (search.length <= LaneCount(typename K::D())) {
    for (int64_t i = 0; i < search.count; ++i) {
      winners[i] = ShortRow(keys, data + i * search.stride, search.length, search.tie);
    }
    return;
  }
  for (int64_t i = 0; i < search.count; ++i) {
    winners[i] = LongRow(keys, data + i * search.stride, search.length, search.tie);
  }
}

// Takes `steps` steps from `data`. Where an element beats its column's `best` key, the column's
// `prize` becomes that element if `kValues`, and otherwise the number of the step, from 1.
template <bool kValues, class K, class T = K::T, class V = K::V>
HWY_INLINE void Descend(K keys, const T* data, int64_t stride, int64_t steps, int64_t columns,
                        T* HWY_RESTRICT best, T* HWY_RESTRICT prize) {
  const typename K::D d;
  const int64_t lanes = LaneCount(d);
  for (int64_t first = 0; first < steps; first += 4) {
    const auto advance = [&](int64_t column, const auto& load) HWY_ATTR {
      V key = hn::Load(d, best + column);
      V won = hn::Load(d, prize + column);
      HWY_UNROLL(4)
      for (int64_t i = 0; i < 4; ++i) {
        // Past the end the last step is repeated, and never beats itself.
        const int64_t step = std::min(first + i, steps - 1);
        const V raw = load(data + step * stride + column);
        const V rival = keys.Of(raw);
        won = hn::IfThenElse(hn::Gt(rival, key),
                             kValues ? raw : hn::Set(d, static_cast<T>(step + 1)), won);
        key = hn::Max(key, rival);
      }
      hn::Store(key, d, best + column);
      hn::Store(won, d, prize + column);
    };
    int64_t column = 0;
    for (; column + lanes <= columns; column += lanes) {
      advance(column, [&](const T* at) HWY_ATTR { return hn::LoadU(d, at); });
    }
    if (column < columns) {
      advance(column, [&](const T* at) HWY_ATTR { return hn::LoadN(d, at, columns - column); });
    }
  }
}

// Rounds `count` up to whole vectors.
template <class D>
HWY_INLINE void FillLanes(D d, hn::TFromD<D> value, int64_t count, hn::TFromD<D>* to) {
  for (int64_t i = 0; i < count; i += LaneCount(d)) hn::Store(hn::Set(d, value), d, to + i);
}

template <class K, class T = K::T>
HWY_NOINLINE void ColumnsOf(K keys, const Search search, int64_t* HWY_RESTRICT winners) {
  // Step numbers are as narrow as the elements, so they are widened before they can wrap.
  constexpr int64_t kLeg = sizeof(T) == 1 ? 252 : 65532;
  const typename K::D d;
  HWY_ALIGN T best[kTile];
  HWY_ALIGN T prize[kTile];
  // Walking backwards, the first of equal elements is the last.
  const int64_t start = search.tie == Tie::kFirst ? 0 : search.length - 1;
  const int64_t heading = search.tie == Tie::kFirst ? 1 : -1;
  FillLanes(d, K::kLeast, search.count, best);
  for (int64_t done = 0; done < search.length; done += kLeg) {
    const int64_t from = start + heading * done;
    FillLanes(d, done == 0 ? 1 : 0, search.count, prize);
    Descend<false>(keys, reinterpret_cast<const T*>(search.data) + from * search.stride,
                   heading * search.stride, std::min(kLeg, search.length - done), search.count,
                   best, prize);
    for (int64_t i = 0; i < search.count; ++i) {
      const auto step = static_cast<int32_t>(static_cast<hwy::MakeUnsigned<T>>(prize[i]));
      if (done == 0 || step != 0) winners[i] = from + (heading > 0 ? step - 1 : 1 - step);
    }
  }
}

template <class K, class T = K::T>
HWY_NOINLINE void ColumnValuesOf(K keys, const Search search, std::byte* values) {
  const typename K::D d;
  HWY_ALIGN T best[kTile];
  HWY_ALIGN T prize[kTile];
  const bool forward = search.tie == Tie::kFirst;
  const auto* data = reinterpret_cast<const T*>(search.data);
  FillLanes(d, K::kLeast, search.count, best);
  // Only an integer can have the least key, and this is that integer.
  FillLanes(d, static_cast<T>(K::kLeast ^ keys.flip), search.count, prize);
  Descend<true>(keys, forward ? data : data + (search.length - 1) * search.stride,
                forward ? search.stride : -search.stride, search.length, search.count, best, prize);
  std::memcpy(values, prize, search.count * sizeof(T));
}

void Rows(const Search& search, int64_t* winners) {
  VisitKeys(search.dtype, search.rule, [&](auto keys) { RowsOf(keys, search, winners); });
}
void Columns(const Search& search, int64_t* winners) {
  VisitKeys(search.dtype, search.rule, [&](auto keys) { ColumnsOf(keys, search, winners); });
}
void ColumnValues(const Search& search, std::byte* values) {
  VisitKeys(search.dtype, search.rule, [&](auto keys) { ColumnValuesOf(keys, search, values); });
}

constexpr ReduceLeaves kLeaves{Rows, Columns, ColumnValues};

}  // namespace
}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiebreak::highway {

ReduceLeaves ReduceLeavesFor(int64_t target) { TIEBREAK_RETURN_LEAVES(target); }

}  // namespace tiebreak::highway
#endif
