// Searches along rows.
//
// Short rows are swept side by side, and then the lanes of each are merged. A long row is read in
// aligned blocks, with a prize for each block rather than each vector, and only the winning block
// is swept.
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "targets/highway/microkernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "targets/highway/row_microkernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "targets/highway/spans-inl.h"
#include "targets/highway/sweep-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiebreak::highway::HWY_NAMESPACE {
namespace {

// A sweep of fewer than four rows takes as long as one of four, so each adds this to what is short.
constexpr int64_t kShortRowVectors = 63;
constexpr int64_t kMostBlocks = 250;
constexpr int64_t kGroupBytes = 1 << 17;  // Of the rows that take each pass together.
constexpr int64_t kAheadBytes = 4096;

// This balances the cost for each block against that of reading one again.
int64_t BlockVectors(int64_t vectors) {
  const auto balanced = static_cast<int64_t>(2 * std::sqrt(vectors));
  return hwy::RoundUpTo(std::max(balanced, vectors / kMostBlocks + 1), 16);
}

// A prize and a lane in one number, the greatest of which marks the winner of a vector's lanes.
template <class T>
struct Marks {
  using M = std::conditional_t<sizeof(T) == 1, int16_t, typename Prizes<T>::P>;
  using D = KeyTag<M>;
  static constexpr int kLaneBits = sizeof(T) == 1 ? 8 : 6;
  static constexpr M kLastLane = kMostVectorBytes - 1;

  // For each of `count` vectors in the state, whose greatest keys are the `tops`.
  static HWY_NOINLINE void Find(const State<T>& state, const T* tops, int64_t count, Tie tie,
                                M* HWY_RESTRICT marks) {
    const D d;
    const KeyTag<T> dk;
    const typename Prizes<T>::D dp;
    const auto nearness = hn::Xor(hn::Iota(dp, 0), hn::Set(dp, tie == Tie::kFirst ? kLastLane : 0));
    const auto mark = [&](int64_t i) HWY_ATTR {
      const int64_t at = i * LaneCount(dk);
      const auto tied = hn::Eq(hn::Load(dk, state.best + at), hn::Set(dk, tops[i]));
      const auto contends = hn::RebindMask(dp, tied);
      const auto prize = hn::Load(dp, state.prize + at);
      const auto none = hn::Set(dp, Prizes<T>::kNone);
      if constexpr (sizeof(T) > 1) {
        return hn::IfThenElse(contends, hn::Or(hn::ShiftLeft<kLaneBits>(prize), nearness), none);
      } else {
        const auto high = hn::IfThenElse(contends, prize, none);
#if HWY_TARGET == HWY_SCALAR
        return hn::ZipLower(d, nearness, high);
#else
        return hn::Max(hn::ZipLower(d, nearness, high), hn::ZipUpper(d, nearness, high));
#endif
      }
    };
    for (int64_t i = 0; i < count; i += 4) {
      StoreGreatestLanes(d, mark(i), mark(i + 1), mark(i + 2), mark(i + 3), marks + i);
    }
  }

  // The shift drops high bits of a wide prize, which all have in common.
  static constexpr auto kOfFirstStep = static_cast<M>(sizeof(T) == 1 ? Prizes<T>::Of(0) : -2);
  static int64_t StepOf(M mark) { return kOfFirstStep - (mark >> kLaneBits); }

  // Where the marks lie in swept spans whose last vector starts at `last`. Spoils the marks.
  static HWY_NOINLINE void Locate(M* marks, int64_t count, int64_t last, Tie tie,
                                  int64_t* HWY_RESTRICT places) {
    const D d;
    const int shift = std::countr_zero(hn::Lanes(KeyTag<T>()));
    const auto end = hn::Set(d, static_cast<M>(last));
    for (int64_t i = 0; i < count; i += LaneCount(d)) {
      const auto mark = hn::LoadU(d, marks + i);
      const auto step = hn::Sub(hn::Set(d, kOfFirstStep), hn::ShiftRight<kLaneBits>(mark));
      const auto passed = hn::Min(hn::ShiftLeftSame(step, shift), end);
      const auto lane = hn::And(tie == Tie::kFirst ? hn::Not(mark) : mark, hn::Set(d, kLastLane));
      hn::StoreU(hn::Add(tie == Tie::kFirst ? passed : hn::Sub(end, passed), lane), d, marks + i);
    }
    const KeyTag<int64_t> wide;
    ForEachVector(wide, count, [&](auto part) HWY_ATTR {
      part.Store(LoadWidened(wide, marks + part.at), wide, places);
    });
  }
};

template <class K>
class RowSearcher {
 public:
  using T = K::T;

  RowSearcher(K keys, const Search& search)
      : keys_(keys), search_(search), ahead_(ReadAheadOfRows<T>(search.length, search.stride)) {
    const int64_t bytes = search.length * int64_t{sizeof(T)};
    const bool nearly_dense = 8 * std::abs(search.stride - search.length) <= search.length;
    // Hardware follows cached rows well if they are short, or have a page each.
    if (nearly_dense && ((bytes >= 256 && bytes < 3500) || search.count * bytes > kCachedBytes)) {
      prefetches_ = Prefetches::InOrder((kAheadBytes / (4 * bytes) + 1) * 4 * search.stride,
                                        search.stride, 1, hwy::DivCeil(search.length, lanes()));
    }
  }

  HWY_NOINLINE bool Run(int64_t* winners) {
    return ForEachGroup([&](int64_t first) HWY_ATTR { return FindPlaces(first, winners + first); });
  }

  HWY_NOINLINE bool Run(std::byte* elements) {
    return ForEachGroup([&](int64_t first) HWY_ATTR {
      const int64_t count = streams_.count;
      const bool ordered = search_.length <= kLongVectors * lanes()
                               ? FindShortTops(Row(first))
                               : GreatestRanks(keys_, ahead_, Row(first), streams_.from, count,
                                               search_.length, tops_);
      T* const values = reinterpret_cast<T*>(elements) + first;
      if (ordered && ToElements(keys_, tops_, count, values)) return true;
      // The rank does not tell the bits of a zero or a NaN.
      int64_t places[kMostSpans];
      if (!ordered || !FindPlaces(first, places)) return false;
      for (int64_t i = 0; i < count; ++i) values[i] = Row(first + i)[places[i]];
      return true;
    });
  }

 private:
  using D = K::D;
  using V = K::V;

  HWY_NOINLINE bool FindPlaces(int64_t first, int64_t* places) {
    const int64_t count = streams_.count;
    int64_t length = search_.length;
    while (length > std::min<int64_t>(count, 4) * kShortRowVectors * lanes()) {
      if (!Narrow(Row(first), length)) return false;
    }
    if (length <= lanes()) return FindLanes(Row(first), places);
    if (!SweepSpans(Row(first), length)) return false;
    FindMarks();
    Marks<T>::Locate(marks_, count, length - lanes(), search_.tie, places);
    if (length == search_.length) return true;
    for (int64_t i = 0; i < count; ++i) {
      places[i] += std::exchange(streams_.from[i], i * search_.stride) - i * search_.stride;
    }
    return true;
  }

  static HWY_INLINE int64_t lanes() { return LaneCount(D()); }
  const T* Row(int64_t i) const {
    return reinterpret_cast<const T*>(search_.data) + i * search_.stride;
  }

  // Calls `visit(first)` with a stream for each row from that one on, until it fails.
  HWY_INLINE bool ForEachGroup(const auto& visit) {
    const int64_t most =
        std::clamp<int64_t>(kGroupBytes / sizeof(T) / search_.length & -4, 4, kMostSpans);
    for (int64_t first = 0; first < search_.count; first += most) {
      if (const int64_t count = std::min(most, search_.count - first); count != streams_.count) {
        streams_.count = 0;
        for (int64_t i = 0; i < count; ++i) streams_.Add(i * search_.stride, i * lanes());
        streams_.RepeatLast();
      }
      if (!visit(first)) return false;
    }
    return true;
  }

  const T* DenseEnd() const { return Row(search_.stride == search_.length ? search_.count : 0); }

  // The greatest rank of each row of a few vectors, which are too few to repay a sweep.
  HWY_NOINLINE bool FindShortTops(const T* data) {
    const D d;
    const K keys = keys_;
    const int64_t length = search_.length;
    const int64_t last = length - lanes();
    const T* const dense_end = DenseEnd();
    const Prefetches prefetches = prefetches_;
    auto unordered = hn::MaskFalse(d);
    const auto find = [&](const auto& start) HWY_ATTR {
      for (int64_t i = 0, count = streams_.count; i < count; i += 4) {
        const int64_t* const from = streams_.from + i;
        int64_t ahead = prefetches.offset + from[0];
        PrefetchStep(data, ahead, prefetches.per_step);
        V a = start(data + from[0]);
        V b = start(data + from[1]);
        V c = start(data + from[2]);
        V e = start(data + from[3]);
        unordered = keys.Watch(keys.Watch(unordered, a, b), c, e);
        HWY_UNROLL(1)
        for (int64_t at = 0; at < last; at += lanes()) {
          PrefetchStep(data, ahead, prefetches.per_step);
          const auto meet = [&](int j, V& one, V& other) HWY_ATTR {
            const V x = keys.Rank(hn::LoadU(d, data + from[j] + at));
            const V y = keys.Rank(hn::LoadU(d, data + from[j + 1] + at));
            unordered = keys.Watch(unordered, x, y);
            one = hn::Max(one, x);
            other = hn::Max(other, y);
          };
          meet(0, a, b);
          meet(2, c, e);
        }
        StoreGreatestLanes(d, a, b, c, e, tops_ + i);
      }
    };
    if (length < lanes()) {
      find([&](const T* row) HWY_ATTR {
        return hn::IfThenElse(hn::FirstN(d, length),
                              keys.Rank(LoadFirst(d, row, length, dense_end)),
                              hn::Set(d, K::kLeast));
      });
    } else {
      find([&](const T* row) HWY_ATTR { return keys.Rank(hn::LoadU(d, row + last)); });
    }
    return hn::AllFalse(d, unordered);
  }

  // The winners of rows that fit in a vector.
  HWY_NOINLINE bool FindLanes(const T* data, int64_t* HWY_RESTRICT places) {
    if (!FindShortTops(data)) return false;
    const D d;
    const K keys = keys_;
    const Search search = search_;
    const T* const dense_end = DenseEnd();
    for (int64_t i = 0; i < streams_.count; i += lanes()) {
      hn::StoreU(keys.LeastTied(hn::LoadU(d, tops_ + i)), d, tops_ + i);
    }
    HWY_UNROLL(1)
    for (int64_t i = 0, count = streams_.count; i < count; ++i) {
      const V ranks = keys.Rank(LoadFirst(d, data + i * search.stride, search.length, dense_end));
      const uint64_t tied =
          MaskBits(d, hn::Ge(ranks, hn::Set(d, tops_[i]))) & LowBits(search.length);
      places[i] = search.tie == Tie::kFirst ? std::countr_zero(tied) : 63 - std::countl_zero(tied);
    }
    return true;
  }

  HWY_INLINE bool SweepSpans(const T* data, int64_t length) {
    const int64_t last = length - lanes();
    const int64_t heading = search_.tie == Tie::kFirst ? 1 : -1;
    Stepping<T> stepping{hwy::DivCeil(length, lanes()), heading * lanes(), heading * last};
    if (length == search_.length) stepping.prefetches = prefetches_;
    return Sweep<true, false>(keys_, data + (heading < 0 ? last : 0), streams_, stepping, state_);
  }

  HWY_NOINLINE void FindMarks() {
    const D d;
    const auto best = [&](int64_t i) HWY_ATTR { return hn::Load(d, state_.best + i * lanes()); };
    for (int64_t i = 0, count = streams_.count; i < count; i += 4) {
      StoreGreatestLanes(d, best(i), best(i + 1), best(i + 2), best(i + 3), tops_ + i);
    }
    Marks<T>::Find(state_, tops_, streams_.count, search_.tie, marks_);
  }

  // Moves each stream to a shorter span that holds its winner: a block and one more vector, since
  // the first block takes in any elements before it.
  HWY_NOINLINE bool Narrow(const T* data, int64_t& length) {
    const D d;
    const typename Prizes<T>::D dp;
    const K keys = keys_;
    const int64_t total = length;
    const int64_t block = BlockVectors(total / lanes()) * lanes();
    const bool forward = search_.tie == Tie::kFirst;
    const auto ties_win = hn::FirstN(d, forward ? 0 : lanes());
    const auto heading = hn::Set(dp, forward ? -1 : 1);
    const ReadAhead ahead = ahead_;
    auto unordered = hn::MaskFalse(d);
    for (int64_t i = 0; i < streams_.count; ++i) {
      const T* at = data + streams_.from[i];
      const T* const end = at + total;
      const V head = keys.Rank(hn::LoadU(d, at));
      unordered = keys.Watch(unordered, head, head);
      V best = keys.LeastTied(head);
      auto number = hn::Set(dp, Prizes<T>::Of(forward ? 0 : kMostBlocks));
      auto prize = number;
      const auto meet = [&](V rank) HWY_ATTR {
        const V rival = keys.LeastTied(rank);
        const auto wins = hn::Or(hn::Gt(rival, best), hn::And(hn::Eq(rival, best), ties_win));
        prize = hn::IfThenElse(hn::RebindMask(dp, wins), number, prize);
        best = hn::Max(best, rival);
        number = hn::Add(number, heading);
      };
      const V least = hn::Set(d, K::kLeast);
      for (at += lanes() - Misalignment(at); end - at > block; at += block) {
        meet(ScanFours(keys, ahead, least, at, at + block, unordered));
      }
      meet(Scan(keys, ahead, least, at, end, unordered));
      hn::Store(best, d, state_.best + i * lanes());
      hn::Store(prize, dp, state_.prize + i * lanes());
    }
    if (!hn::AllFalse(d, unordered)) return false;
    FindMarks();
    length = block + lanes();
    for (int64_t i = 0; i < streams_.count; ++i) {
      const int64_t step = Marks<T>::StepOf(marks_[i]);
      const int64_t start = (forward ? step : kMostBlocks - step) * block;
      streams_.from[i] +=
          std::clamp<int64_t>(start - Misalignment(data + streams_.from[i]), 0, total - length);
    }
    streams_.RepeatLast();
    return true;
  }

  const K keys_;
  const Search search_;
  const ReadAhead ahead_;
  Prefetches prefetches_;
  Streams streams_;
  T tops_[kMostSpans + kMostVectorBytes];
  Marks<T>::M marks_[kMostSpans + kMostVectorBytes];
  State<T> state_;
};

// Tiny dense rows are searched as planes of one column, several to a vector.
bool AreTiny(const Search& search) {
  return search.stride == search.length && search.count >= 4 &&
         search.length * search.length <= 4 * KeyLanes(SizeOf(search.dtype));
}
Search AsPlanes(Search search) {
  search.planes = std::exchange(search.count, 1);
  search.plane_stride = std::exchange(search.stride, 1);
  return search;
}

void Winners(const Search& search, int64_t* winners) {
  if (AreTiny(search)) return ColumnMicrokernelsFor(HWY_TARGET).winners(AsPlanes(search), winners);
  SearchBy<RowSearcher>(search, winners);
}
void Values(const Search& search, std::byte* values) {
  if (AreTiny(search)) return ColumnMicrokernelsFor(HWY_TARGET).values(AsPlanes(search), values);
  SearchBy<RowSearcher>(search, values);
}

constexpr SearchMicrokernels kMicrokernels{Winners, Values};

}  // namespace
}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiebreak::highway {

SearchMicrokernels RowMicrokernelsFor(int64_t target) { TIEBREAK_RETURN_MICROKERNELS(); }

}  // namespace tiebreak::highway
#endif
