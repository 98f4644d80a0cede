// Searches down columns, as column_plan.h lays them out.
#include <algorithm>
#include <numeric>

#include "targets/highway/column_plan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "targets/highway/column_microkernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "targets/highway/sweep-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiebreak::highway::HWY_NAMESPACE {
namespace {

// Writes the row of each prize, unless that is from an earlier round than the one at step `origin`.
template <class P>
HWY_NOINLINE void PrizesToRows(const ColumnPlan& plan, const P* prizes, int64_t origin,
                               int64_t* HWY_RESTRICT rows) {
  const KeyTag<int64_t> d;
  const auto turn = hn::Set(d, plan.forward ? -1 : 0);
  const auto top = static_cast<uint64_t>(Prizes<P>::Of(0));
  const auto base =
      hn::Set(d, static_cast<int64_t>(plan.RowOf(origin) + (plan.forward ? top + 1 : -top)));
  ForEachVector(d, plan.planes * plan.columns, [&](auto part) HWY_ATTR {
    const auto prize = LoadWidened(d, prizes + part.at);
    const auto row = hn::Add(hn::Xor(prize, turn), base);
    const auto earlier = hn::Eq(prize, hn::Set(d, Prizes<P>::kEarlier));
    part.Store(origin == 0 ? row : hn::IfThenElse(earlier, part.Load(d, rows), row), d, rows);
  });
}

// The best of the candidates that folding made for a vector of columns.
template <class T>
HWY_INLINE auto BestOfFolds(const ColumnPlan& plan, const T* best) {
  const KeyTag<T> d;
  auto top = hn::LoadU(d, best);
  HWY_UNROLL(1)
  for (int64_t i = plan.columns; i < plan.width; i += plan.columns) {
    top = hn::Max(top, hn::LoadU(d, best + i));
  }
  return top;
}

// As PrizesToRows, for folded rows.
template <class T, class P = Prizes<T>::P>
HWY_NOINLINE void FoldsToRows(const ColumnPlan& plan, const State<T>& state, int64_t origin,
                              int64_t* HWY_RESTRICT rows) {
  const KeyTag<T> d;
  const typename Prizes<T>::D dp;
  P prizes[hn::MaxLanes(KeyTag<T>())];
  P folds[hn::MaxLanes(KeyTag<T>())];
  for (int64_t plane = 0; plane < plan.planes; ++plane, rows += plan.columns) {
    for (int64_t column = 0; column < plan.columns; column += plan.lanes) {
      const int64_t first = plane * plan.width + column;
      const auto top = BestOfFolds(plan, state.best + first);
      auto prize = hn::Set(dp, Prizes<T>::kNone);
      auto winner = hn::Zero(dp);
      auto number = hn::Set(dp, static_cast<P>(plan.forward ? 0 : plan.fold - 1));
      HWY_UNROLL(1)
      for (int64_t i = 0; i < plan.fold; ++i) {
        const int64_t at = first + (plan.forward ? i : plan.fold - 1 - i) * plan.columns;
        const auto tied = hn::RebindMask(dp, hn::Eq(hn::LoadU(d, state.best + at), top));
        const auto rival =
            hn::IfThenElse(tied, hn::LoadU(dp, state.prize + at), hn::Set(dp, Prizes<T>::kNone));
        winner = hn::IfThenElse(hn::Gt(rival, prize), number, winner);
        prize = hn::Max(prize, rival);
        number = hn::Add(number, hn::Set(dp, plan.forward ? 1 : -1));
      }
      hn::StoreU(prize, dp, prizes);
      hn::StoreU(winner, dp, folds);
      const int64_t used = std::min(plan.lanes, plan.columns - column);
      HWY_UNROLL(1)
      for (int64_t i = 0; i < used; ++i) {
        if (prizes[i] == Prizes<T>::kEarlier) continue;
        rows[column + i] = plan.RowOf(origin + Prizes<T>::StepOf(prizes[i])) + folds[i];
      }
    }
  }
}

template <class K>
class ColumnSearcher {
 public:
  using T = K::T;

  ColumnSearcher(K keys, const Search& search) : keys_(keys), search_(search) {}

  HWY_NOINLINE bool Run(int64_t* winners) {
    const ColumnPlan plan(search_, LaneCount(typename K::D()), true);
    return ForEachBatch(plan, [&](const T* data, int64_t first)
                                  HWY_ATTR { return FindRows(plan, data, winners + first); });
  }

  HWY_NOINLINE bool Run(std::byte* elements) {
    const ColumnPlan plan(search_, LaneCount(typename K::D()), false);
    alignas(kMostVectorBytes) T merged[State<T>::kLanes + kMostVectorBytes];
    return ForEachBatch(plan, [&](const T* data, int64_t first) HWY_ATTR {
      if (!Descend<false>(plan, data, 0, plan.steps)) return false;
      for (int64_t plane = 0; plan.fold > 1 && plane < plan.planes; ++plane) {
        for (int64_t column = 0; column < plan.columns; column += plan.lanes) {
          hn::StoreU(BestOfFolds(plan, state_.best + plane * plan.width + column), typename K::D(),
                     merged + plane * plan.columns + column);
        }
      }
      T* const values = reinterpret_cast<T*>(elements) + first;
      const T* const ranks = plan.fold > 1 ? merged : state_.best;
      const bool exact = ToElements(keys_, ranks, plan.planes * plan.columns, values);
      if constexpr (K::kFloat) return exact || CopyWinners(plan, data, values);
      return exact;
    });
  }

 private:
  HWY_NOINLINE bool FindRows(const ColumnPlan& plan, const T* data, int64_t* rows) {
    for (int64_t begin = 0; begin < plan.steps; begin += Prizes<T>::kMostSteps) {
      if (begin > 0) std::fill_n(state_.prize, plan.width, Prizes<T>::kEarlier);
      const int64_t end = std::min(begin + Prizes<T>::kMostSteps, plan.steps);
      if (!Descend<true>(plan, data, begin, end)) return false;
      if (plan.fold == 1) PrizesToRows(plan, state_.prize, begin, rows);
      if (plan.fold > 1) FoldsToRows(plan, state_, begin, rows);
    }
    return true;
  }

  // For a zero or a NaN, whose bits the rank does not tell.
  HWY_NOINLINE bool CopyWinners(const ColumnPlan& plan, const T* data, T* HWY_RESTRICT values) {
    int64_t rows[State<T>::kLanes];
    if (!FindRows(plan, data, rows)) return false;
    for (int64_t plane = 0, i = 0; plane < plan.planes; ++plane) {
      const T* const top = data + plane * search_.plane_stride;
      HWY_UNROLL(1)
      for (int64_t column = 0; column < plan.columns; ++column, ++i) {
        values[i] = top[rows[i] * search_.stride + column];
      }
    }
    return true;
  }

  const T* Plane(int64_t plane) const {
    return reinterpret_cast<const T*>(search_.data) + plane * search_.plane_stride;
  }

  // Calls `visit(data, first)`, where `first` numbers the batch's first search, until that fails.
  HWY_INLINE bool ForEachBatch(const ColumnPlan& plan, const auto& visit) {
    for (int64_t plane = 0; plan.each > 1 && plane < plan.each; ++plane) {
      std::iota(packed_ + plane * plan.columns, packed_ + (plane + 1) * plan.columns,
                static_cast<Prizes<T>::P>(plane * plan.area));
    }
    for (int64_t plane = 0; plane < search_.planes; plane += plan.planes) {
      plane = std::min(plane, search_.planes - plan.planes);
      for (int64_t column = 0; column < search_.count; column += plan.columns) {
        column = std::min(column, search_.count - plan.columns);
        if (!visit(Plane(plane) + column, plane * search_.count + column)) return false;
      }
    }
    return true;
  }

  // Takes the steps in [begin, end).
  template <bool kPrizes>
  HWY_INLINE bool Descend(const ColumnPlan& plan, const T* data, int64_t begin, int64_t end) {
    const int64_t stride = search_.stride;
    Stepping<T> stepping{.pitch = (plan.forward ? plan.fold : -plan.fold) * stride,
                         .packed = plan.each > 1 ? packed_ : nullptr};
    if (plan.streams.used < plan.lanes) {
      if (!plan.dense) {
        stepping.dense_end = std::min(data, data + (plan.planes - 1) * search_.plane_stride);
      } else if (const T* const dense_end = Plane(0) + search_.planes * plan.area;
                 dense_end - data < plan.planes * plan.area + plan.lanes) {
        stepping.dense_end = dense_end;
      }
    }
    for (int64_t first = begin; first < end; first += plan.depth) {
      const int64_t row = plan.RowOf(first);
      stepping.steps = std::min(plan.depth, end - first);
      stepping.last = (plan.RowOf(first + stepping.steps - 1) - row) * stride;
      stepping.first_number = first - begin;
      stepping.resumed = first > 0;
      const bool goes_on = plan.planes == 1 && first + plan.lead < plan.steps;
      stepping.prefetches = goes_on ? plan.to_later_steps : plan.to_next_batch;
      if (!goes_on) stepping.prefetches.offset += (plan.RowOf(0) - row) * stride;
      const auto sweep =
          stepping.dense_end != nullptr ? Sweep<kPrizes, true, K> : Sweep<kPrizes, false, K>;
      if (!sweep(keys_, data + row * stride, plan.streams, stepping, state_)) return false;
    }
    return true;
  }

  const K keys_;
  const Search search_;
  Prizes<T>::P packed_[kMostVectorBytes] = {};
  State<T> state_;
};

constexpr SearchMicrokernels kMicrokernels{SearchBy<ColumnSearcher, int64_t>,
                                           SearchBy<ColumnSearcher, std::byte>};

}  // namespace
}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiebreak::highway {

SearchMicrokernels ColumnMicrokernelsFor(int64_t target) { TIEBREAK_RETURN_MICROKERNELS(); }

}  // namespace tiebreak::highway
#endif
