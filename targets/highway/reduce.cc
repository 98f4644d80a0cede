// The reductions: shapes and index forms around FindWinners.
#include <algorithm>
#include <bit>

#include "targets/highway/families.h"
#include "targets/highway/locator.h"
#include "targets/highway/winners.h"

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

// Copies the elements that local offsets name.
void WriteValues(const Isa& isa, const Tensor& x, AxisMask reduced, int64_t first, int64_t step,
                 int64_t count, const int64_t* locals, const Tensor& values) {
  const Grid data = Grid::Of(x);
  Tile positions;
  Tile offsets;
  std::fill_n(offsets.data(), count, data.origin);
  for (int64_t i = 0; i < count; ++i) positions[i] = first + i * step;
  AddOffsets(isa, data.Axes(~reduced).Merged(), positions.data(), count, offsets.data());
  std::copy_n(locals, count, positions.data());
  AddOffsets(isa, data.Axes(reduced).Merged(), positions.data(), count, offsets.data());
  VisitUnsigned(SizeOf(x.dtype()), [&]<class T>(T) {
    const T* const from = reinterpret_cast<const T*>(LowestAddress(x));
    T* const to = reinterpret_cast<T*>(values.origin()) + first;
    for (int64_t i = 0; i < count; ++i) to[i * step] = from[offsets[i]];
  });
}

}  // namespace

Tensors Reduce(const Isa& isa, const Case& c, const Allocate& allocate, const ThreadPool* pool) {
  const Tensor& x = c.x();
  const auto& attrs = c.attrs.As<ReduceAttrs>();
  const Direction direction = Ops{Op::kArgmax, Op::kReduceMax, Op::kMaxWithIndex}.Has(c.op)
                                  ? Direction::kMax
                                  : Direction::kMin;
  const AxisMask reduced = CheckedAxes(attrs.axes, x.rank());
  Dims shape;
  bool empty_axis = false;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const bool kept = (reduced >> axis & 1) == 0;
    if (kept || attrs.keepdims) shape.push_back(kept ? x.shape()[axis] : 1);
    empty_axis |= !kept && x.shape()[axis] == 0;
  }

  if (!HasIndices(c.op)) {
    const Tensor result = allocate(x.dtype(), shape);
    if (x.size() > 0) {
      ShareSearch(pool, isa, x, reduced, direction, Tie::kFirst, {.values = result.origin()});
    } else {
      result.FillFootprint(direction == Direction::kMax ? Scalar::Lowest(x.dtype())
                                                        : Scalar::Highest(x.dtype()));
    }
    return {result};
  }

  Require(!empty_axis, c.op, " over an empty axis has no answer");
  const bool with_values = !GivesIndices(c.op);
  Tensors results;
  if (with_values) results.push_back(allocate(x.dtype(), shape));
  if (attrs.index == IndexForm::kCoords) shape.push_back(std::popcount(reduced));
  const Tensor& indices = results.emplace_back(allocate(attrs.index_dtype, shape));
  if (results.front().size() == 0) return results;
  Answers answers;
  if (!with_values && attrs.index == IndexForm::kLocal && SizeOf(attrs.index_dtype) == 8) {
    answers.locals = reinterpret_cast<int64_t*>(indices.origin());
  } else {
    answers.take = [&](int64_t first, int64_t step, int64_t count, int64_t* locals) {
      if (with_values) WriteValues(isa, x, reduced, first, step, count, locals, results.front());
      IndexWriter(isa, c, reduced, indices)(first, step, count, locals);
    };
  }
  ShareSearch(pool, isa, x, reduced, direction, attrs.tie, answers);
  return results;
}

}  // namespace tiebreak::highway
