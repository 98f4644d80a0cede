// The best k of a row.
//
// If a row is dealt into groups, the k-th greatest of their maxima is a bar that all of the best k
// reach, and few others do. Two kinds of group set it:
//
//  - Blocks of a long row. Only about k of them reach the bar, and no other is read again.
//  - Buckets, which take the elements in turn. They cover a short row, and any run of blocks that
//    remain side by side, as in a rising row, where whole blocks would reach the first bar.
//
// What reaches the bar is collected in the order of its indices, so a stable sort settles ties. If
// too many do, as in a constant row, the best k are kept and the bar goes above the last of them.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "targets/highway/microkernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "targets/highway/select_microkernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "targets/highway/cutoff-inl.h"
#include "targets/highway/sort-inl.h"
#include "targets/highway/spans-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiebreak::highway::HWY_NAMESPACE {
namespace {

constexpr int64_t kWord = 64;  // Elements whose comparisons with the bar are looked at together.
constexpr int64_t kShortRowBytes = 4096;
constexpr int64_t kShortRowsTogether = 4;
constexpr int64_t kBucketDepth = 8;  // Elements for each load and store of a bucket.

// to[i] = from[places[i]], in order.
template <class T>
HWY_NOINLINE void Pick(const T* from, const int64_t* places, int64_t count, T* to) {
  HWY_UNROLL(4)
  for (int64_t i = 0; i < count; ++i) to[i] = from[places[i]];
}

// The sizes that serve every row of a call.
struct Plan {
  Plan(const Selection& selection, int64_t lanes)
      : k(selection.k),
        length(selection.length),
        buckets(hwy::RoundUpTo(2 * k, lanes)),
        most_collected(2 * k + 16),
        // The two blocks at the ends overlap their neighbours, and may owe their maxima to them.
        least_blocks(k + 2),
        most_blocks(least_blocks + k / 8),
        most_paired(std::min(kMostPaired, 8 * lanes)),
        sorts(selection.sorted || k <= kMostPaired) {
    // This balances the cost for each block against that of reading k of them again.
    const auto balanced = static_cast<size_t>(std::sqrt(lanes * length / k));
    const auto wanted = static_cast<int64_t>(hwy::RoundUpTo(balanced + 1, kWord));
    if (length / wanted >= 3 * least_blocks) block = wanted;
  }

  bool takes_all() const { return length <= buckets; }

  int64_t k;
  int64_t length;
  int64_t block = 0;  // None.
  int64_t buckets;
  int64_t most_collected;
  int64_t least_blocks;
  int64_t most_blocks;
  int64_t most_paired;
  bool sorts;
};

template <class K, class T = K::T, class V = K::V>
class Selector {
 public:
  Selector(K keys, const Selection& selection) : keys_(keys), plan_(selection, LaneCount(D())) {
    const int64_t room = std::min(plan_.length, plan_.most_collected + kWord) + kWord;
    const int64_t blocks = plan_.block == 0 ? 0 : plan_.length / plan_.block + 2;
    ranked_ = std::make_unique_for_overwrite<T[]>(std::max(room, blocks + kWord));
    if (plan_.k == plan_.length) return;
    const int64_t lists = 2 * room + plan_.most_blocks + kWord;
    places_ = std::make_unique_for_overwrite<int64_t[]>(plan_.takes_all() ? room : lists);
    if (plan_.takes_all()) return;
    collected_ = places_.get() + room;
    blocks_ = collected_ + room;
  }

  // A row takes these four stages in order. Each waits for the one before it, so short rows are
  // quicker if several take a stage together.
  HWY_INLINE void FindMaxima(const T* row, const T* dense_end) {
    row_ = row;
    dense_end_ = dense_end;
    count_ = 0;
    bar_ = K::kLeast;
    dealt_ = false;
    if (plan_.block != 0) return ChooseBlocks();
    if (!plan_.takes_all()) Deal(0, plan_.length);
  }

  HWY_INLINE void RaiseBarToBuckets() {
    if (!dealt_) return;
    RanksToKeys(plan_.buckets);
    const T* const maxima = ranked_.get();
    const int64_t k = plan_.k;
    bar_ = std::max(bar_, plan_.buckets <= plan_.most_paired
                              ? KthOfFew(maxima, plan_.buckets, k)
                              : FindCutoff(maxima, plan_.buckets, k, k + k / 16).key);
  }

  // Leaves in `collected_` the best k, among a few others, and their elements in `ranked_`.
  HWY_INLINE void Sift() {
    if (plan_.takes_all()) return;
    if (plan_.block == 0) {
      Collect(0, plan_.length);
    } else {
      CollectBlocks();
    }
    Pick(row_, collected_, count_, ranked_.get());
  }

  HWY_INLINE void Finish(int64_t* HWY_RESTRICT indices, T* HWY_RESTRICT values) {
    if (plan_.takes_all()) {
      count_ = plan_.length;
      StoreKeys(count_,
                [keys = keys_, row = row_, end = dense_end_, count = count_](int64_t at)
                    HWY_ATTR { return keys.Of(LoadFirst(D(), row + at, count - at, end)); });
    } else {
      ElementsToKeys();
    }
    const int64_t k = plan_.k;
    const T* const row = row_;
    const int64_t* named = collected_;  // Null if a candidate's place is its index.
    if (count_ > k && (count_ > plan_.most_paired || !plan_.sorts)) {
      KeepBest();
      if (named == nullptr) named = places_.get();
    }
    if (plan_.sorts && count_ <= plan_.most_paired) {
      return TakeBestOfFew(ranked_.get(), count_, k, [&](int64_t i, int64_t place) {
        indices[i] = named == nullptr ? place : named[place];
        if (values != nullptr) values[i] = row[indices[i]];
      });
    }
    if (plan_.sorts) {
      SortPlaces(ranked_.get(), k, indices);
      if (named != nullptr) Pick(named, indices, k, indices);
    } else if (named != nullptr) {
      std::copy_n(named, k, indices);
    } else {
      std::iota(indices, indices + k, 0);
    }
    if (values != nullptr) Pick(row, indices, k, values);
  }

 private:
  using D = K::D;

  HWY_INLINE V Load(int64_t at, int64_t left) const {
    return LoadFirst(D(), row_ + at, left, dense_end_);
  }
  // Fills `ranked_` with the vectors that `keys(at)` gives, and pads the last.
  HWY_INLINE void StoreKeys(int64_t count, const auto& keys) const {
    const D d;
    T* const ranked = ranked_.get();
    int64_t at = 0;
    for (; at + LaneCount(d) <= count; at += LaneCount(d)) hn::StoreU(keys(at), d, ranked + at);
    if (at == count) return;
    hn::StoreU(hn::IfThenElse(hn::FirstN(d, count - at), keys(at), hn::Set(d, K::kLeast)), d,
               ranked + at);
  }
  HWY_INLINE void RanksToKeys(int64_t count) const {
    StoreKeys(count, [keys = keys_, ranks = ranked_.get()](int64_t at)
                         HWY_ATTR { return keys.OfRank(hn::LoadU(D(), ranks + at)); });
  }

  // All are aligned but the first and the last, whose maxima overlap their neighbours' instead.
  int64_t BlockStart(int64_t block) const {
    return std::clamp<int64_t>(block * plan_.block - Misalignment(row_), 0, plan_.length);
  }

  // Sets the bar by the blocks, and deals long runs of those that reach it.
  HWY_NOINLINE void ChooseBlocks() {
    const int64_t shift = Misalignment(row_);
    const int64_t count = (plan_.length + shift + plan_.block - 1) / plan_.block;
    const int64_t block = plan_.block;
    const ReadAhead ahead{ReadAheadBytes()};
    for (int64_t first = 0, last = plan_.length - block; first < count; first += kMostSpans) {
      const int64_t some = std::min(kMostSpans, count - first);
      int64_t starts[kMostSpans];
      for (int64_t i = 0; i < some; ++i) {
        starts[i] = std::clamp<int64_t>((first + i) * block - shift, 0, last);
      }
      GreatestRanks(keys_, ahead, row_, starts, some, block, ranked_.get() + first);
    }
    RanksToKeys(count);
    const Cutoff<T> cutoff =
        FindCutoff(ranked_.get(), count, plan_.least_blocks, plan_.most_blocks);
    const int64_t kept = kept_blocks_ = ListPassing(ranked_.get(), count, cutoff, blocks_);
    bar_ = cutoff.key;
    const int64_t shortest_dealt = std::max<int64_t>(plan_.buckets / plan_.block, 2) + 1;
    for (int64_t first = 0, end = 0; first + shortest_dealt <= kept; first = end) {
      end = first + 1;
      if (blocks_[first + shortest_dealt - 1] - blocks_[first] >= shortest_dealt) continue;
      while (end < kept && blocks_[end] == blocks_[end - 1] + 1) ++end;
      Deal(BlockStart(blocks_[first]), BlockStart(blocks_[end - 1] + 1));
    }
  }

  HWY_NOINLINE void CollectBlocks() {
    for (int64_t i = 0; i < kept_blocks_; ++i) {
      if (i + 2 < kept_blocks_) PrefetchBlock(BlockStart(blocks_[i + 2]));
      if (!Collect(BlockStart(blocks_[i]), BlockStart(blocks_[i] + 1))) break;
    }
  }

  void PrefetchBlock(int64_t start) const {
    constexpr auto kLine = static_cast<int64_t>(64 / sizeof(T));
    for (int64_t at = 0; at < std::min(plan_.block, 16 * kLine); at += kLine) {
      Prefetch(row_, start + at);
    }
  }

  // Takes whole vectors into the buckets' ranks. To leave out the rest only lowers the bar.
  HWY_INLINE void Deal(int64_t begin, int64_t end) {
    const D d;
    const int64_t lanes = LaneCount(d);
    const int64_t buckets = plan_.buckets;
    const T* const row = row_;
    T* const ranks = ranked_.get();
    for (int64_t first = begin; first + lanes <= end; first += kBucketDepth * buckets) {
      const int64_t last = std::min(first + kBucketDepth * buckets, end) - lanes;
      for (int64_t bucket = 0; bucket < buckets; bucket += lanes) {
        V best = dealt_ ? hn::LoadU(d, ranks + bucket) : hn::Set(d, K::kLeast);
        const auto take = [&](int64_t at) HWY_ATTR {
          best = hn::Max(best, keys_.Rank(hn::LoadU(d, row + at)));
        };
        int64_t at = first + bucket;
        HWY_UNROLL(1)
        for (; at + 3 * buckets <= last; at += 4 * buckets) {
          for (int64_t i = 0; i < 4; ++i) take(at + i * buckets);
        }
        HWY_UNROLL(1)
        for (; at <= last; at += buckets) take(at);
        hn::StoreU(best, d, ranks + bucket);
      }
      dealt_ = true;
    }
  }

  // False once nothing can reach the bar.
  HWY_INLINE bool Collect(int64_t begin, int64_t end) {
    const D d;
    const K keys = keys_;
    const T* const row = row_;
    int64_t* const collected = collected_;
    const int64_t most = plan_.most_collected;
    int64_t count = count_;
    V bar = hn::Set(d, keys.LeastRankOf(bar_));
    const auto reaching = [&](V raw) HWY_ATTR { return MaskBits(d, hn::Ge(keys.Rank(raw), bar)); };
    for (int64_t first = begin; first < end; first += kWord) {
      uint64_t bits = 0;
      if (HWY_LIKELY(end - first >= kWord)) {
        for (int64_t at = 0; at < kWord; at += LaneCount(d)) {
          bits |= reaching(hn::LoadU(d, row + first + at)) << at;
        }
      } else {
        HWY_UNROLL(1)
        for (int64_t at = 0; first + at < end; at += LaneCount(d)) {
          bits |= reaching(Load(first + at, end - first - at)) << at;
        }
        bits &= LowBits(end - first);
      }
      count += ListBits(bits, first, collected + count);
      if (HWY_UNLIKELY(count > most)) {
        count_ = count;
        if (!RaiseBarAboveCollected()) return false;
        count = count_;
        bar = hn::Set(d, keys.LeastRankOf(bar_));
      }
    }
    count_ = count;
    return true;
  }

  HWY_NOINLINE bool RaiseBarAboveCollected() {
    Pick(row_, collected_, count_, ranked_.get());
    ElementsToKeys();
    const T last = KeepBest();
    if (last == keys_.TopKey()) return false;
    bar_ = static_cast<T>(last + 1);
    return true;
  }

  HWY_INLINE void ElementsToKeys() const {
    StoreKeys(count_, [keys = keys_, elements = ranked_.get()](int64_t at)
                          HWY_ATTR { return keys.Of(hn::LoadU(D(), elements + at)); });
  }

  // Keeps the best k of the candidates and their keys, in order. None has less than the key given.
  HWY_NOINLINE T KeepBest() {
    T* const ranked = ranked_.get();
    int64_t* const places = places_.get();
    int64_t* const collected = collected_;
    const Cutoff<T> cutoff = FindCutoff(ranked, count_, plan_.k, plan_.k);
    const int64_t count = count_ = ListPassing(ranked, count_, cutoff, places);
    if (collected != nullptr) Pick(collected, places, count, collected);
    if (!plan_.sorts) return cutoff.key;
    Pick(ranked, places, count, ranked);
    std::fill_n(ranked + count, LaneCount(D()), K::kLeast);
    return cutoff.key;
  }

  const K keys_;
  const Plan plan_;
  std::unique_ptr<T[]> ranked_;  // The keys of the blocks, then the buckets, then the candidates.
  std::unique_ptr<int64_t[]> places_;
  int64_t* collected_ = nullptr;  // The candidates' indices, unless they are the whole row.
  int64_t* blocks_ = nullptr;     // Those that reach the bar.
  int64_t kept_blocks_ = 0;
  const T* row_ = nullptr;
  const T* dense_end_ = nullptr;
  int64_t count_ = 0;  // Of the candidates.
  T bar_ = K::kLeast;
  bool dealt_ = false;
};

// For a row that fits in a vector.
template <class K, class T = K::T>
HWY_INLINE void SelectInVector(const K keys, const T* row, int64_t length, const T* dense_end,
                               int64_t k, int64_t* indices, T* values) {
  const typename K::D d;
  T ranked[hn::MaxLanes(typename K::D())];
  hn::StoreU(hn::IfThenElse(hn::FirstN(d, length), keys.Of(LoadFirst(d, row, length, dense_end)),
                            hn::Set(d, K::kLeast)),
             d, ranked);
  TakeBestOfFew(ranked, std::min(length, LaneCount(d)), k, [&](int64_t i, int64_t place) {
    indices[i] = place;
    if (values != nullptr) values[i] = row[place];
  });
}

template <class K, class T = K::T>
HWY_NOINLINE void SelectWith(const K keys, const Selection& selection, int64_t* indices,
                             T* values) {
  const auto* const data = reinterpret_cast<const T*>(selection.data);
  const int64_t count = selection.count;
  const int64_t length = selection.length;
  const int64_t stride = selection.stride;
  const int64_t k = selection.k;
  const auto dense_end = [&](int64_t i) { return data + (stride == length ? count : i) * stride; };
  const auto values_of = [&](int64_t i) { return values == nullptr ? nullptr : values + i * k; };
  if (length <= LaneCount(typename K::D())) {
    for (int64_t i = 0; i < count; ++i) {
      SelectInVector(keys, data + i * stride, length, dense_end(i), k, indices + i * k,
                     values_of(i));
    }
    return;
  }
  const int64_t together =
      std::min(count, length * int64_t{sizeof(T)} <= kShortRowBytes ? kShortRowsTogether : 1);
  std::vector<Selector<K>> selectors;
  selectors.reserve(together);
  for (int64_t i = 0; i < together; ++i) selectors.emplace_back(keys, selection);
  for (int64_t first = 0; first < count; first += together) {
    const std::span group(selectors.data(), std::min(together, count - first));
    for (int64_t i = first; Selector<K>& selector : group) {
      selector.FindMaxima(data + i * stride, dense_end(i));
      ++i;
    }
    for (Selector<K>& selector : group) selector.RaiseBarToBuckets();
    for (Selector<K>& selector : group) selector.Sift();
    for (int64_t i = first; Selector<K>& selector : group) {
      selector.Finish(indices + i * k, values_of(i));
      ++i;
    }
  }
}

void Select(const Selection& selection, int64_t* indices, std::byte* values) {
  const KeyRule rule(selection.dtype, selection.direction);
  VisitKeys<Order::kFloatRising>(selection.dtype, rule, [&]<class K>(K keys) {
    SelectWith(keys, selection, indices, reinterpret_cast<K::T*>(values));
  });
}

constexpr SelectMicrokernel kMicrokernels = Select;

}  // namespace
}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiebreak::highway {

SelectMicrokernel SelectMicrokernelFor(int64_t target) { TIEBREAK_RETURN_MICROKERNELS(); }

}  // namespace tiebreak::highway
#endif
