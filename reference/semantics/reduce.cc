// argmax, argmin, reduce_max and reduce_min.
#include "reference/semantics/reduce.h"

#include "reference/semantics/families.h"
#include "reference/semantics/order.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

// The numbers that name a winner: one offset, or one coordinate per listed axis.
Dims IndexOf(const Subspans& spans, const Dims& axes, int64_t subspan, int64_t local,
             IndexForm form) {
  if (form == IndexForm::kLocal) return {local};
  const Dims coords = spans.CoordsOf(subspan, local);
  if (form == IndexForm::kGlobal) return {Ravel(coords, spans.shape)};
  Dims listed;
  for (const int64_t axis : axes) listed.push_back(coords[axis]);
  return listed;
}

Tensor ArgExtremum(const Case& c, const Dims& axes, Evaluation& evaluation) {
  const auto& attrs = c.attrs.As<ReduceAttrs>();
  Require(IsInteger(attrs.index_dtype), "index_dtype must be an integer type");
  const Subspans spans = Subspans::Over(c.x().shape(), axes);
  Dims shape = ReducedShape(spans.shape, axes, attrs.keepdims);
  if (attrs.index == IndexForm::kCoords) shape.push_back(axes.size());
  Tensor result = Tensor::Zeros(attrs.index_dtype, shape);
  if (spans.length() == 0) {
    evaluation.NoteError(Rule::kEmptyAxis, c.op, " over an empty axis has no answer");
    return result;
  }
  int64_t position = 0;
  for (int64_t subspan = 0; subspan < spans.count(); ++subspan) {
    const int64_t local = Winner(spans.Of(c.x(), subspan), {DirectionOf(c.op)}, attrs.tie);
    for (const int64_t index : IndexOf(spans, axes, subspan, local, attrs.index)) {
      if (index > Scalar::Highest(attrs.index_dtype).ToInt()) {
        evaluation.NoteError(Rule::kIndexOverflow, "index ", index, " does not fit in ",
                             attrs.index_dtype);
      }
      result.SetFlat(position++, Scalar::FromInt(attrs.index_dtype, index));
    }
  }
  return result;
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
  for (int64_t subspan = 0; subspan < spans.count(); ++subspan) {
    const Tensor values = spans.Of(c.x(), subspan);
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
  return {GivesIndices(c.op) ? ArgExtremum(c, axes, evaluation) : Extremum(c, axes, evaluation)};
}

}  // namespace tiebreak
