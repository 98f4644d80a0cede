// searchsorted, by many bisections in step with each other, so that their loads overlap and none
// takes a branch. The loads are scalar: a vector gather is no quicker on most processors.
#include <limits>
#include <type_traits>

#include "targets/highway/families.h"
#include "targets/highway/index_result.h"
#include "targets/highway/reader.h"

namespace tiebreak::highway {
namespace {

constexpr int64_t kTogether = 16;

// Elements as integers in rising order. A float's rank sets +0 above -0, and one NaN above another.
template <class T, bool kFloat>
struct Ranks {
  using Element = T;

  T Of(T element) const {
    if constexpr (!kFloat) return element;
    using U = std::make_unsigned_t<T>;
    return element < 0 ? static_cast<T>(static_cast<U>(infinity) - static_cast<U>(element))
                       : element;
  }

  // The least or the greatest rank that ties with the element.
  T Bar(T element, Side side) const {
    const T rank = Of(element);
    if constexpr (!kFloat) return rank;
    const T minus_zero = Of(std::numeric_limits<T>::min());
    if (side == Side::kLeft) return rank == 0 ? minus_zero : std::min<T>(rank, infinity + 1);
    return rank == minus_zero ? T{0} : rank > infinity ? std::numeric_limits<T>::max() : rank;
  }

  T infinity = 0;
};

// Clang would otherwise make a branch of a choice that waits for a load.
#ifdef __clang__
#define TIEBREAK_UNPREDICTABLE __builtin_unpredictable
#else
#define TIEBREAK_UNPREDICTABLE
#endif

// Each value's table lies at its offset in `starts`.
template <Side kSide, class R, class T = R::Element>
void Bisect(const R ranks, const T* tables, const int64_t* starts, int64_t length, const T* values,
            int64_t count, int64_t* places) {
  for (int64_t first = 0; first < count; first += kTogether) {
    const auto member = [&](int64_t i) { return std::min(first + i, count - 1); };
    T bars[kTogether];
    const T* ends[kTogether];  // Of the entries that are known to lie before each value.
#pragma GCC unroll kTogether
    for (int64_t i = 0; i < kTogether; ++i) {
      bars[i] = ranks.Bar(values[member(i)], kSide);
      ends[i] = tables + starts[member(i)];
    }
    for (int64_t left = length; left > 0; left /= 2) {
      const int64_t skipped = (left + 1) / 2;
#pragma GCC unroll kTogether
      for (int64_t i = 0; i < kTogether; ++i) {
        const T* const further = ends[i] + skipped;
        const T entry = ranks.Of(further[-1]);
        const bool before = kSide == Side::kLeft ? entry < bars[i] : entry <= bars[i];
        ends[i] = TIEBREAK_UNPREDICTABLE(before) ? further : ends[i];
      }
    }
#pragma GCC unroll kTogether
    for (int64_t i = 0; i < kTogether; ++i) {
      const int64_t value = member(i);
      places[value] = ends[i] - tables - starts[value];
    }
  }
}

template <class Visitor>
void VisitRanks(DType dtype, const Visitor& visit) {
  VisitUnsigned(SizeOf(dtype), [&]<class U>(U) {
    using S = std::make_signed_t<U>;
    if (IsFloat(dtype)) return visit(Ranks<S, true>{static_cast<S>(InfinityBits(dtype))});
    return IsSigned(dtype) ? visit(Ranks<S, false>()) : visit(Ranks<U, false>());
  });
}

}  // namespace

Tensor SearchSorted(const Isa& isa, const Case& c, const Allocate& allocate) {
  const auto& attrs = c.attrs.As<SearchAttrs>();
  const Tensor& values = c.inputs[1];
  const int axis = c.x().rank() - 1;
  Require(axis >= 0 && values.rank() == c.x().rank() &&
              values.shape().Without(axis) == c.x().shape().Without(axis),
          "sorted and values must have a last axis, and agree on the others");
  Tensor indices = allocate(attrs.index_dtype, values.shape());
  if (values.size() == 0) return indices;

  const int64_t length = c.x().shape()[axis];
  const Tensor table = length < 2 || c.x().strides()[axis] == 1 ? c.x() : c.x().RowMajorCopy();
  const Grid grid = Grid::Of(table);
  Walk tables({values.shape(), grid.strides.With(axis, 0), grid.origin});
  Reader reader(isa, values);
  IndexResult result(indices);
  Tile spare;
  Tile starts;
  ForEachPart(values.size(), kTile, [&](int64_t first, int64_t count) {
    result.Fill(first, count, [&](int64_t* places) {
      tables.Fill(starts.data(), count);
      VisitRanks(table.dtype(), [&]<class R>(R ranks) {
        using T = R::Element;
        const auto bisect =
            attrs.side == Side::kLeft ? Bisect<Side::kLeft, R> : Bisect<Side::kRight, R>;
        const auto* const sought = reinterpret_cast<const T*>(reader.Next(count, spare.bytes()));
        bisect(ranks, reinterpret_cast<const T*>(LowestAddress(table)), starts.data(), length,
               sought, count, places);
      });
    });
  });
  return indices;
}

}  // namespace tiebreak::highway
