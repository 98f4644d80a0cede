// Searches down columns. Each lane keeps a best key and a prize, and four steps are taken for each
// load and store of that state.
#include <algorithm>
#include <cstring>

#include "targets/highway/microkernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "targets/highway/column_microkernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "targets/highway/keys-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiebreak::highway::HWY_NAMESPACE {
namespace {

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
        // Each step starts a new page, where the hardware would be slow to follow.
        Prefetch(data + step * stride + column,
                 step + 4 < steps ? 4 * stride : kTile - first * stride);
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

void Columns(const Search& search, int64_t* winners) {
  VisitKeys(search.dtype, search.rule, [&](auto keys) { ColumnsOf(keys, search, winners); });
}
void ColumnValues(const Search& search, std::byte* values) {
  VisitKeys(search.dtype, search.rule, [&](auto keys) { ColumnValuesOf(keys, search, values); });
}

constexpr SearchMicrokernels kMicrokernels{Columns, ColumnValues};

}  // namespace
}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiebreak::highway {

SearchMicrokernels ColumnMicrokernelsFor(int64_t target) { TIEBREAK_RETURN_MICROKERNELS(); }

}  // namespace tiebreak::highway
#endif
