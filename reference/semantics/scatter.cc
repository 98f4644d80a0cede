// scatter, scatter_elements and scatter_nd.
#include "reference/semantics/scatter.h"

#include "reference/semantics/families.h"
#include "reference/semantics/gather.h"
#include "reference/semantics/order.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

std::vector<Update> ElementUpdates(const Case& c, Evaluation& evaluation) {
  const Dims& shape = c.x().shape();
  const Tensor& indices = c.inputs[1];
  const Tensor& values = c.inputs[2];
  const int axis = NormalAxis(c.attrs.As<ScatterAttrs>().axis, shape.size());
  CheckElementIndices(shape, indices.shape(), axis, evaluation);
  Require(values.shape() == indices.shape(), "updates ", values.shape(),
          " must have the shape of indices ", indices.shape());
  std::vector<Update> updates;
  for (const Dims& at : Coordinates(indices.shape())) {
    if (const auto index = evaluation.Resolve(indices.At(at), shape[axis])) {
      updates.push_back({Ravel(at.With(axis, *index), shape), values.At(at)});
    }
  }
  return updates;
}

std::vector<Update> SliceUpdates(const Case& c, Evaluation& evaluation) {
  const Dims& shape = c.x().shape();
  const Tensor& indices = c.inputs[1];
  const Tensor& values = c.inputs[2];
  const int axis = NormalAxis(c.attrs.As<ScatterAttrs>().axis, shape.size());
  const Dims wanted = shape.Sub(0, axis) + indices.shape() + shape.From(axis + 1);
  Require(values.shape() == wanted, "updates ", values.shape(), " must have shape ", wanted);
  // An index is checked even if the slices that it selects are empty.
  for (const Scalar index : indices) evaluation.Resolve(index, shape[axis]);
  const int after = axis + indices.rank();
  std::vector<Update> updates;
  for (const Dims& at : Coordinates(wanted)) {
    if (const auto index = evaluation.Resolve(indices.At(at.Sub(axis, after)), shape[axis])) {
      updates.push_back(
          {Ravel(at.Sub(0, axis) + Dims{*index} + at.From(after), shape), values.At(at)});
    }
  }
  return updates;
}

std::vector<Update> TupleUpdates(const Case& c, Evaluation& evaluation) {
  const Dims& shape = c.x().shape();
  const Tensor& indices = c.inputs[1];
  const Tensor& values = c.inputs[2];
  const Dims slice = shape.From(TupleLength(shape, indices.shape(), 0));
  const Dims tuples = indices.shape().Sub(0, indices.rank() - 1);
  Require(values.shape() == tuples + slice, "updates ", values.shape(), " must have shape ",
          tuples + slice);
  std::vector<Update> updates;
  if (values.size() == 0 && indices.size() == 0) return updates;
  for (const Dims& at : Coordinates(tuples)) {
    const auto to = evaluation.Resolve(TupleAt(indices, Ravel(at, tuples)), shape);
    if (!to) continue;
    for (const Dims& within : Coordinates(slice)) {
      updates.push_back({Ravel(*to + within, shape), values.At(at + within)});
    }
  }
  return updates;
}

}  // namespace

Scatter ResolveScatter(const Case& c, Evaluation& evaluation) {
  const auto updates = c.op == Op::kScatter     ? SliceUpdates
                       : c.op == Op::kScatterNd ? TupleUpdates
                                                : ElementUpdates;
  return {c.x(), c.attrs.As<ScatterAttrs>().reduction, updates(c, evaluation)};
}

Scalar Combine(Scalar element, Scalar update, Reduction reduction) {
  if (reduction == Reduction::kNone) return update;
  if (reduction == Reduction::kMax || reduction == Reduction::kMin) {
    const Order order{reduction == Reduction::kMax ? Direction::kMax : Direction::kMin};
    return order.Beats(update, element) ? update : element;
  }
  const bool add = reduction == Reduction::kAdd;
  if (!IsFloat(element.dtype)) {
    const uint64_t wrapped = add ? element.bits + update.bits : element.bits * update.bits;
    return Scalar::FromInt(element.dtype, static_cast<int64_t>(wrapped));
  }
  // A double has over twice the digits of the narrower types, so rounding twice changes nothing.
  const double a = element.ToDouble();
  const double b = update.ToDouble();
  return Scalar::FromDouble(element.dtype, add ? a + b : a * b);
}

Tensor Apply(const Scatter& scatter, Evaluation& evaluation) {
  Tensor result = scatter.initial.RowMajorCopy();
  std::vector<bool> updated(static_cast<size_t>(result.size()));
  for (const auto [target, value] : scatter.updates) {
    if (updated[static_cast<size_t>(target)]) evaluation.Note(Rule::kDuplicates);
    updated[static_cast<size_t>(target)] = true;
    result.SetFlat(target, Combine(result.Flat(target), value, scatter.reduction));
  }
  return result;
}

Tensors EvaluateScatter(const Case& c, Evaluation& evaluation) {
  return {Apply(ResolveScatter(c, evaluation), evaluation)};
}

}  // namespace tiebreak
