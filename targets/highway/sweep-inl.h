// The pass that every search is made of. Four vectors at a time step through memory, and each lane
// keeps its best element and, as a prize, the step at which it met that.
#if defined(TIEBREAK_HIGHWAY_SWEEP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TIEBREAK_HIGHWAY_SWEEP_INL_H
#undef TIEBREAK_HIGHWAY_SWEEP_INL_H
#else
#define TIEBREAK_HIGHWAY_SWEEP_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "targets/highway/keys-inl.h"
#include "targets/highway/lanes-inl.h"
#include "targets/highway/loops-inl.h"
#include "targets/highway/microkernels.h"
#include "targets/highway/sweep.h"

HWY_BEFORE_NAMESPACE();
namespace tiebreak::highway::HWY_NAMESPACE {

// An earlier step has a greater prize, from one below the greatest number down. Under Tie::kLast
// the steps go backwards through memory, so the first of equal elements to be met always wins.
template <class T>
struct Prizes {
  using P = hwy::MakeSigned<T>;
  using D = KeyTag<P>;
  static constexpr P kNone = hwy::LimitsMin<P>();
  static constexpr P kEarlier = hwy::LimitsMax<P>();  // Than all steps that have a prize.
  static constexpr int64_t kMostSteps = MostSteps(sizeof(T));

  static constexpr P Of(int64_t step) { return static_cast<P>(kEarlier - 1 - step); }
  static int64_t StepOf(P prize) { return int64_t{kEarlier} - 1 - prize; }
};

// A key for each lane if there are prizes, and otherwise a rank.
template <class T>
struct State {
  static constexpr int64_t kLanes = kStateBytes / sizeof(T);
  alignas(kMostVectorBytes) T best[kLanes + 4 * kMostVectorBytes];
  alignas(kMostVectorBytes) Prizes<T>::P prize[kLanes + 4 * kMostVectorBytes];
};

// Offsets count elements from the first step.
template <class T>
struct Stepping {
  int64_t steps;
  int64_t pitch;
  int64_t last;  // The offset of the last step, which may overlap the one before it.
  int64_t first_number = 0;
  bool resumed = false;  // Whether the state holds earlier steps.
  Prefetches prefetches;
  const T* dense_end = nullptr;          // As LoadFirst takes it, if whole vectors are not safe.
  const Prizes<T>::P* packed = nullptr;  // The lanes to keep of the result, if not all.
};

template <class T>
HWY_INLINE void PrefetchStep(const T* data, int64_t& ahead, int64_t per_step) {
  if (per_step == 0) return;
  constexpr auto kLine = static_cast<int64_t>(64 / sizeof(T));
  for (int64_t i = 0; i < 4 * LaneCount(KeyTag<T>()); i += kLine) Prefetch(data, ahead + i);
  ahead += per_step;
}

// False if it met an element that `keys` cannot order. Unless `kChecked`, it loads whole vectors.
template <bool kPrizes, bool kChecked, class K, class T = K::T, class V = K::V>
HWY_NOINLINE bool Sweep(const K keys, const T* data, const Streams& streams,
                        const Stepping<T> stepping, State<T>& state) {
  using Prize = hn::Vec<typename Prizes<T>::D>;
  const typename K::D d;
  const typename Prizes<T>::D dp;
  auto unordered = hn::MaskFalse(d);
  const int64_t count = streams.count;
  for (int64_t i = 0; i < count; i += 4) {
    const T* const from[] = {data + streams.from[i], data + streams.from[i + 1],
                             data + streams.from[i + 2], data + streams.from[i + 3]};
    const int32_t* const to = streams.to + i;
    int64_t ahead = stepping.prefetches.offset + i / 4 * stepping.prefetches.per_four;
    // NOLINTBEGIN(readability-isolate-declaration): some vector types cannot be in arrays.
    V a, b, c, e;
    Prize number = hn::Set(dp, Prizes<T>::Of(stepping.first_number));
    Prize of_a = number, of_b = number, of_c = number, of_e = number;
    // NOLINTEND(readability-isolate-declaration)
    const auto each = [&](const auto& action) HWY_ATTR {
      action(0, a, of_a);
      action(1, b, of_b);
      action(2, c, of_c);
      action(3, e, of_e);
    };
    const auto step = [&](int64_t at, const auto& meet) HWY_ATTR {
      PrefetchStep(data, ahead, stepping.prefetches.per_step);
      const auto see = [&](int j) HWY_ATTR {
        const V raw = kChecked ? LoadFirst(d, from[j] + at, streams.used, stepping.dense_end)
                               : hn::LoadU(d, from[j] + at);
        return kPrizes ? keys.Of(raw) : keys.Rank(raw);
      };
      const auto pair = [&](V one, V other, V& x, V& y, Prize& of_x, Prize& of_y) HWY_ATTR {
        unordered = keys.Watch(unordered, one, other);
        meet(one, x, of_x);
        meet(other, y, of_y);
      };
      pair(see(0), see(1), a, b, of_a, of_b);
      pair(see(2), see(3), c, e, of_c, of_e);
      number = hn::Sub(number, hn::Set(dp, 1));
    };
    if (stepping.resumed) {
      each([&](int j, V& best, Prize& prize) HWY_ATTR {
        best = hn::LoadU(d, state.best + to[j]);
        if (kPrizes) prize = hn::LoadU(dp, state.prize + to[j]);
      });
    } else {
      step(0, [](V rival, V& best, Prize&) HWY_ATTR { best = rival; });
    }
    int64_t at = stepping.resumed ? -stepping.pitch : 0;
    HWY_UNROLL(1)
    for (int64_t left = stepping.steps - (stepping.resumed ? 0 : 1); left > 0; --left) {
      at = left == 1 ? stepping.last : at + stepping.pitch;
      step(at, [&](V rival, V& best, Prize& prize) HWY_ATTR {
        prize = hn::IfThenElse(hn::RebindMask(dp, hn::Gt(rival, best)), number, prize);
        best = hn::Max(best, rival);
      });
    }
    if (stepping.packed != nullptr) {
      const auto packed = hn::SetTableIndices(dp, stepping.packed);
      each([&](int, V& best, Prize& prize) HWY_ATTR {
        if (kPrizes) prize = hn::TableLookupLanes(prize, packed);
        if (!kPrizes) best = hn::BitCast(d, hn::TableLookupLanes(hn::BitCast(dp, best), packed));
      });
    }
    each([&](int j, V& best, Prize& prize) HWY_ATTR {
      const int64_t lane = to[j];
      hn::StoreU(best, d, state.best + lane);
      if (kPrizes) hn::StoreU(prize, dp, state.prize + lane);
    });
  }
  return hn::AllFalse(d, unordered);
}

// False if one of the elements may tie with another that has other bits. `ranks` is padded.
template <class K, class T = K::T>
HWY_NOINLINE bool ToElements(const K keys, const T* ranks, int64_t count, T* elements) {
  const typename K::D d;
  auto ambiguous = hn::MaskFalse(d);
  ForEachVector(d, count, [&](auto part) HWY_ATTR {
    const auto rank = hn::LoadU(d, ranks + part.at);
    ambiguous = hn::Or(ambiguous, keys.Ambiguous(part.Padded(d, rank, hn::Set(d, 1))));
    part.Store(keys.Raw(rank), d, elements);
  });
  return hn::AllFalse(d, ambiguous);
}

// A microkernel, for winners or for values, made of a Searcher whose `Run` fails as Sweep does.
template <template <class> class Searcher, class Answer>
void SearchBy(const Search& search, Answer* answers) {
  const auto pass = [&]<class K>(K keys)
                        HWY_ATTR { return Searcher<K>(keys, search).Run(answers); };
  if (PassWithFloats(search.dtype, search.rule, pass)) return;
  VisitKeys(search.dtype, search.rule, [&]<class K>(K keys) HWY_ATTR {
    // Wide floats seldom come here, so one instantiation serves both directions.
    if constexpr (K::kFloat && sizeof(typename K::T) >= 4) {
      pass(Keys<typename K::T, Order::kFloatMin>(search.rule));
    } else {
      pass(keys);
    }
  });
}

}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
