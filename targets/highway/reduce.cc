// argmax, argmin, reduce_max and reduce_min: shapes and index forms around FindWinners.
#include <algorithm>
#include <bit>

#include "targets/highway/families.h"
#include "targets/highway/locator.h"
#include "targets/highway/search.h"

namespace tiebreak::highway {
namespace {

// Turns local offsets into the index form and type that a case asks for.
class IndexWriter {
 public:
  IndexWriter(const Isa& isa, const Case& c, AxisMask reduced, const Tensor& result)
      : isa_(isa),
        call_(c),
        attrs_(c.attrs.As<ReduceAttrs>()),
        reduced_(reduced),
        result_(result) {}

  void operator()(int64_t first, int64_t step, int64_t count, int64_t* locals) const {
    if (attrs_.index == IndexForm::kLocal) return Store(first, step, count, locals);
    if (attrs_.index == IndexForm::kCoords) return StoreCoords(first, step, count, locals);
    const Grid grid = Grid::RowMajor(call_.x().shape());
    Tile subspans;
    Tile globals;
    for (int64_t i = 0; i < count; ++i) subspans[i] = first + i * step;
    std::fill_n(globals.data(), count, 0);
    AddOffsets(isa_, grid.Axes(~reduced_).Merged(), subspans.data(), count, globals.data());
    AddOffsets(isa_, grid.Axes(reduced_).Merged(), locals, count, globals.data());
    Store(first, step, count, globals.data());
  }

 private:
  void StoreCoords(int64_t first, int64_t step, int64_t count, int64_t* locals) const {
    const int rank = call_.x().rank();
    const Dims listed = attrs_.axes.value_or(Dims::Iota(rank));
    Tile coords;
    for (int axis = rank - 1; axis >= 0; --axis) {
      for (int i = 0; i < listed.size(); ++i) {
        if (CheckedAxis(listed[i], rank) != axis) continue;
        isa_.index.divide(locals, count, call_.x().shape()[axis], coords.data());
        Store(first * listed.size() + i, step * listed.size(), count, coords.data());
      }
    }
  }

  void Store(int64_t first, int64_t step, int64_t count, const int64_t* indices) const {
    const int64_t largest = *std::max_element(indices, indices + count);
    Require(largest <= Scalar::Highest(result_.dtype()).ToInt(), "index ", largest,
            " does not fit in ", result_.dtype());
    VisitUnsigned(SizeOf(result_.dtype()), [&]<class T>(T) {
      T* const to = reinterpret_cast<T*>(result_.origin()) + first;
      for (int64_t i = 0; i < count; ++i) to[i * step] = static_cast<T>(indices[i]);
    });
  }

  const Isa& isa_;
  const Case& call_;
  const ReduceAttrs& attrs_;
  AxisMask reduced_;
  const Tensor& result_;
};

}  // namespace

Tensor Reduce(const Isa& isa, const Case& c, const Allocate& allocate, const ThreadPool* pool) {
  const Tensor& x = c.x();
  const auto& attrs = c.attrs.As<ReduceAttrs>();
  const Direction direction =
      c.op == Op::kArgmax || c.op == Op::kReduceMax ? Direction::kMax : Direction::kMin;
  const AxisMask reduced = CheckedAxes(attrs.axes, x.rank());
  Dims shape;
  bool empty_axis = false;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const bool kept = (reduced >> axis & 1) == 0;
    if (kept || attrs.keepdims) shape.push_back(kept ? x.shape()[axis] : 1);
    empty_axis |= !kept && x.shape()[axis] == 0;
  }

  if (!GivesIndices(c.op)) {
    Tensor result = allocate(x.dtype(), shape);
    if (x.size() > 0) {
      ShareSearch(pool, isa, x, reduced, direction, Tie::kFirst, {.values = result.origin()});
    } else {
      result.FillFootprint(direction == Direction::kMax ? Scalar::Lowest(x.dtype())
                                                        : Scalar::Highest(x.dtype()));
    }
    return result;
  }

  Require(IsInteger(attrs.index_dtype), "index_dtype must be an integer type");
  Require(!empty_axis, c.op, " over an empty axis has no answer");
  if (attrs.index == IndexForm::kCoords) shape.push_back(std::popcount(reduced));
  Tensor result = allocate(attrs.index_dtype, shape);
  if (result.size() == 0) return result;
  Answers answers;
  if (attrs.index == IndexForm::kLocal && SizeOf(attrs.index_dtype) == 8) {
    answers.locals = reinterpret_cast<int64_t*>(result.origin());
  } else {
    answers.take = IndexWriter(isa, c, reduced, result);
  }
  ShareSearch(pool, isa, x, reduced, direction, attrs.tie, answers);
  return result;
}

}  // namespace tiebreak::highway
