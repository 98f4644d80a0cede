// argmax, reduce_max and max_with_index, and the same for the minimum.
#include "reference/semantics/reduce.h"

#include "reference/semantics/families.h"
#include "reference/semantics/order.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

// The values of the winners, and their indices.
Tensors Winners(const Case& c, const Dims& axes, Evaluation& evaluation) {
  const auto& attrs = c.attrs.As<ReduceAttrs>();
  const Subspans spans = Subspans::Over(c.x().shape(), axes);
  Dims shape = ReducedShape(spans.shape, axes, attrs.keepdims);
  const Tensor values = Tensor::Zeros(c.x().dtype(), shape);
  if (attrs.index == IndexForm::kCoords) shape.push_back(axes.size());
  const Tensor indices = Tensor::Zeros(attrs.index_dtype, shape);
  if (spans.length() == 0) {
    evaluation.NoteError(Rule::kEmptyAxis, c.op, " over an empty axis has no answer");
    return {values, indices};
  }
  int64_t position = 0;
  const auto add = [&](int64_t index) {
    indices.SetFlat(position++, evaluation.Index(attrs.index_dtype, index));
  };
  const RowCursor rows(c.x(), spans);
  const OffsetMap offsets(spans);
  for (int64_t subspan = 0; subspan < values.size(); ++subspan) {
    const Tensor& rivals = rows[subspan];
    const int64_t local = Winner(rivals, {DirectionOf(c.op)}, attrs.tie);
    values.SetFlat(subspan, rivals.Flat(local));
    if (attrs.index == IndexForm::kCoords) {
      const Dims coords = Unravel(local, spans.extents);
      for (const int64_t axis : axes) add(coords[axis]);
    } else {
      add(attrs.index == IndexForm::kLocal ? local : offsets.Global(subspan, local));
    }
  }
  return {values, indices};
}

Tensor Extremum(const Case& c, const Dims& axes, Evaluation& evaluation) {
  const DType dtype = c.x().dtype();
  const Direction direction = DirectionOf(c.op);
  const Subspans spans = Subspans::Over(c.x().shape(), axes);
  const Scalar identity =
      direction == Direction::kMax ? Scalar::Lowest(dtype) : Scalar::Highest(dtype);
  Tensor result =
      Tensor::Full(ReducedShape(spans.shape, axes, c.attrs.As<ReduceAttrs>().keepdims), identity);
  if (spans.length() == 0) {
    evaluation.Note(Rule::kEmptyAxis);
    return result;
  }
  const RowCursor rows(c.x(), spans);
  for (int64_t subspan = 0; subspan < result.size(); ++subspan) {
    const Tensor& values = rows[subspan];
    result.SetFlat(subspan, values.Flat(Winner(values, {direction}, Tie::kFirst)));
  }
  return result;
}

}  // namespace

Dims ReducedShape(const Dims& shape, const Dims& axes, bool keepdims) {
  Dims reduced;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (!axes.Has(axis)) {
      reduced.push_back(shape[axis]);
    } else if (keepdims) {
      reduced.push_back(1);
    }
  }
  return reduced;
}

Tensors EvaluateReduce(const Case& c, Evaluation& evaluation) {
  const Dims axes = ReducedAxes(c);
  if (!HasIndices(c.op)) return {Extremum(c, axes, evaluation)};
  const Tensors winners = Winners(c, axes, evaluation);
  return GivesIndices(c.op) ? Tensors{winners.back()} : winners;
}

}  // namespace tiebreak
