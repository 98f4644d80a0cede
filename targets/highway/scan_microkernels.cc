// Running winners. Along a row the best seldom changes, so most vectors only repeat it. Down
// columns, each row of the results follows from the one above.
#include <algorithm>

#include "targets/highway/microkernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "targets/highway/scan_microkernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "targets/highway/keys-inl.h"
#include "targets/highway/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiebreak::highway::HWY_NAMESPACE {
namespace {

// Elements are met one at a time, with no branch on them.
template <class K, class T = K::T>
struct RunningBest {
  HWY_INLINE RunningBest(const K keys, T first) : key(KeyOf(keys, first)), value(first) {}

  static HWY_INLINE T KeyOf(const K keys, T element) {
    return hn::GetLane(keys.Of(hn::Set(typename K::D(), element)));
  }

  HWY_INLINE void Meet(T rival_key, T rival, int64_t place, bool ties_win) {
    const bool wins = ties_win ? rival_key >= key : rival_key > key;
    value = wins ? rival : value;
    index = wins ? place : index;
    key = wins ? rival_key : key;
  }

  T key;
  T value;
  int64_t index = 0;
};

template <class K, class T = K::T>
HWY_INLINE void ScanOneByOne(const K keys, const T* from, int64_t begin, int64_t end,
                             int64_t stride, bool ties_win, RunningBest<K>& best,
                             T* HWY_RESTRICT values, int64_t* HWY_RESTRICT indices) {
  HWY_UNROLL(1)
  for (int64_t i = begin, at = begin * stride; i < end; ++i, at += stride) {
    best.Meet(RunningBest<K>::KeyOf(keys, from[at]), from[at], i, ties_win);
    values[at] = best.value;
    indices[at] = best.index;
  }
}

template <class K, class T = K::T>
HWY_INLINE void ScanRow(const K keys, const T* row, int64_t length, bool ties_win,
                        T* HWY_RESTRICT values, int64_t* HWY_RESTRICT indices) {
  const typename K::D d;
  const KeyTag<int64_t> wide;
  const int64_t lanes = LaneCount(d);
  RunningBest<K> best(keys, row[0]);
  for (int64_t at = 0; at < length;) {
    const int64_t end = std::min(at + lanes, length);
    ScanOneByOne(keys, row, at, end, 1, ties_win, best, values, indices);
    const auto key = hn::Set(d, best.key);
    const auto value = hn::Set(d, best.value);
    const auto index = hn::Set(wide, best.index);
    for (at = end; at + lanes <= length; at += lanes) {
      const auto rival = keys.Of(hn::LoadU(d, row + at));
      if (ties_win ? !hn::AllTrue(d, hn::Lt(rival, key)) : !hn::AllFalse(d, hn::Gt(rival, key)))
        break;
      hn::StoreU(value, d, values + at);
      for (int64_t i = 0; i < lanes; i += LaneCount(wide))
        hn::StoreU(index, wide, indices + at + i);
    }
  }
}

// For a vector of columns or more. The last vector may overlap.
template <class K, class T = K::T>
HWY_INLINE void ScanColumns(const K keys, const T* plane, int64_t length, int64_t columns,
                            bool ties_win, T* values, int64_t* indices) {
  const typename K::D d;
  const KeyTag<int64_t> wide;
  const int64_t lanes = LaneCount(d);
  std::copy_n(plane, columns, values);
  std::fill_n(indices, columns, 0);
  T won[hn::MaxLanes(typename K::D())];
  for (int64_t row = 1; row < length; ++row) {
    for (int64_t column = 0; column < columns; column += lanes) {
      const int64_t at = row * columns + std::min(column, columns - lanes);
      const auto rival = hn::LoadU(d, plane + at);
      const auto holder = hn::LoadU(d, values + at - columns);
      const auto wins = ties_win ? hn::Not(hn::Lt(keys.Of(rival), keys.Of(holder)))
                                 : hn::Gt(keys.Of(rival), keys.Of(holder));
      hn::StoreU(hn::IfThenElse(wins, rival, holder), d, values + at);
      hn::StoreU(hn::VecFromMask(d, wins), d, won);
      for (int64_t i = 0; i < lanes; i += LaneCount(wide)) {
        hn::StoreU(hn::IfNegativeThenElse(LoadWidened(wide, won + i), hn::Set(wide, row),
                                          hn::LoadU(wide, indices + at + i - columns)),
                   wide, indices + at + i);
      }
    }
  }
}

template <bool kTiesWin, class K, class T = K::T>
HWY_NOINLINE void ScanPlanes(const K keys, const Scanning scanning, T* values, int64_t* indices) {
  const auto* const data = reinterpret_cast<const T*>(scanning.data);
  const int64_t length = scanning.length;
  const int64_t columns = scanning.columns;
  for (int64_t at = 0; at < scanning.planes * length * columns; at += length * columns) {
    if (columns == 1) {
      ScanRow(keys, data + at, length, kTiesWin, values + at, indices + at);
    } else if (columns >= LaneCount(typename K::D())) {
      ScanColumns(keys, data + at, length, columns, kTiesWin, values + at, indices + at);
    } else {
      for (int64_t top = at; top < at + columns; ++top) {
        RunningBest<K> best(keys, data[top]);
        ScanOneByOne(keys, data + top, 0, length, columns, kTiesWin, best, values + top,
                     indices + top);
      }
    }
  }
}

void ScanAll(const Scanning& scanning, std::byte* values, int64_t* indices) {
  VisitKeys(scanning.dtype, scanning.rule, [&]<class K>(K keys) {
    (scanning.tie == Tie::kLast
         ? ScanPlanes<true, K>
         : ScanPlanes<false, K>)(keys, scanning, reinterpret_cast<K::T*>(values), indices);
  });
}

constexpr ScanMicrokernel kMicrokernels = ScanAll;

}  // namespace
}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiebreak::highway {

ScanMicrokernel ScanMicrokernelFor(int64_t target) { TIEBREAK_RETURN_MICROKERNELS(); }

}  // namespace tiebreak::highway
#endif
