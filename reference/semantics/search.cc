// searchsorted: for each value, how many entries of its row's table lie before it.
#include "reference/semantics/search.h"

#include "reference/semantics/families.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

void CheckSorted(const Tensor& table, int64_t row, const Order& order, Evaluation& evaluation) {
  for (int64_t i = 1; i < table.size(); ++i) {
    if (!order.Beats(table.Flat(i), table.Flat(i - 1))) continue;
    return evaluation.NoteError(Rule::kUnsortedTable, "row ", row,
                                " of the table is not sorted: ", table.Flat(i), " at ", i,
                                " follows ", table.Flat(i - 1));
  }
}

int64_t PlaceOf(const Tensor& table, Scalar value, Side side, const Order& order) {
  int64_t least = 0;
  for (int64_t most = table.size(); least < most;) {
    const int64_t middle = least + (most - least) / 2;
    if (LiesBefore(table.Flat(middle), value, side, order)) {
      least = middle + 1;
    } else {
      most = middle;
    }
  }
  return least;
}

}  // namespace

Tensors EvaluateSearch(const Case& c, Evaluation& evaluation) {
  const auto& attrs = c.attrs.As<SearchAttrs>();
  const Dims& shape = c.inputs[1].shape();
  const int axis = c.x().rank() - 1;
  Require(axis >= 0 && shape.size() == c.x().rank() &&
              shape.Without(axis) == c.x().shape().Without(axis),
          "sorted ", c.x().shape(), " and values ", shape,
          " must have a last axis, and agree on the others");
  const Order order = Order::OfSorting(Direction::kMin);
  const Tensor indices = Tensor::Uninitialized(attrs.index_dtype, shape);
  const int64_t rows = c.ElementTotal() > 0 ? ElementCount(shape.Without(axis)) : 0;
  for (int64_t row = 0, position = 0; row < rows; ++row) {
    const Tensor table = RowOf(c.x(), axis, row);
    CheckSorted(table, row, order, evaluation);
    for (const Tensor values = RowOf(c.inputs[1], axis, row); const Scalar value : values) {
      indices.SetFlat(position++, evaluation.Index(attrs.index_dtype,
                                                   PlaceOf(table, value, attrs.side, order)));
    }
  }
  return {indices};
}

}  // namespace tiebreak
