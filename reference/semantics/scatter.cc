// scatter, scatter_elements and scatter_nd.
#include "reference/semantics/scatter.h"

#include <cmath>

#include "reference/semantics/families.h"
#include "reference/semantics/gather.h"
#include "reference/semantics/order.h"

namespace tiebreak {
namespace {

void AimElements(const Case& c, Evaluation& evaluation, Scatter& scatter) {
  const Tensor& indices = c.inputs[1];
  const int axis = NormalAxis(c.attrs.As<ScatterAttrs>().axis, c.x().rank());
  const ElementIndices targets(c.x().shape(), indices, axis, evaluation);
  Require(scatter.updates.shape() == indices.shape(), "updates ", scatter.updates.shape(),
          " must have the shape of indices ", indices.shape());
  scatter.targets.reserve(ByteCount(DType::kI64, indices.shape()) / sizeof(int64_t));
  for (int64_t i = 0; i < indices.size(); ++i)
    scatter.targets.push_back(targets.Resolve(i, evaluation));
}

void AimSlices(const Case& c, Evaluation& evaluation, Scatter& scatter) {
  const Dims& shape = c.x().shape();
  const Tensor& indices = c.inputs[1];
  const int axis = NormalAxis(c.attrs.As<ScatterAttrs>().axis, shape.size());
  const Dims wanted = shape.Sub(0, axis) + indices.shape() + shape.From(axis + 1);
  Require(scatter.updates.shape() == wanted, "updates ", scatter.updates.shape(),
          " must have shape ", wanted);
  // An index is checked even if the slices that it selects are empty.
  for (const Scalar index : indices) evaluation.Resolve(index, shape[axis]);
  scatter.width = ElementCount(shape.From(axis + 1));
  const int64_t tables = scatter.updates.size() > 0 ? ElementCount(shape.Sub(0, axis)) : 0;
  scatter.targets.reserve(tables * indices.size());
  for (int64_t table = 0; table < tables; ++table) {
    for (int64_t i = 0; i < indices.size(); ++i) {
      const auto row = evaluation.Resolve(indices.Flat(i), shape[axis]);
      scatter.targets.push_back(row ? table * shape[axis] + *row : kNowhere);
    }
  }
}

void AimTuples(const Case& c, Evaluation& evaluation, Scatter& scatter) {
  const Dims& shape = c.x().shape();
  const Tensor& indices = c.inputs[1];
  const Dims indexed = shape.Sub(0, TupleLength(shape, indices.shape(), 0));
  const Dims slice = shape.From(indexed.size());
  const Dims tuples = indices.shape().Sub(0, indices.rank() - 1);
  Require(scatter.updates.shape() == tuples + slice, "updates ", scatter.updates.shape(),
          " must have shape ", tuples + slice);
  if (scatter.updates.size() == 0 && indices.size() == 0) return;
  scatter.width = ElementCount(slice);
  scatter.targets.reserve(ElementCount(tuples));
  for (int64_t n = 0, count = ElementCount(tuples); n < count; ++n)
    scatter.targets.push_back(evaluation.Resolve(indices, n, indexed).value_or(kNowhere));
}

[[gnu::always_inline]] inline Scalar Combined(Scalar element, Scalar update, Reduction reduction) {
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
  const double b = update.ToDouble();
  // Of two NaNs the update stays, whichever way round the compiler puts the operands.
  const double a = std::isnan(b) ? b : element.ToDouble();
  return Scalar::FromDouble(element.dtype, add ? a + b : a * b);
}

}  // namespace

Scatter ResolveScatter(const Case& c, Evaluation& evaluation) {
  const Tensor& updates = c.inputs[2];
  Scatter scatter{c.x(), c.attrs.As<ScatterAttrs>().reduction, updates.Reshaped(updates.shape())};
  const auto aim = c.op == Op::kScatter     ? AimSlices
                   : c.op == Op::kScatterNd ? AimTuples
                                            : AimElements;
  aim(c, evaluation, scatter);
  return scatter;
}

Scalar Combine(Scalar element, Scalar update, Reduction reduction) {
  return Combined(element, update, reduction);
}

Tensor Apply(const Scatter& scatter, Evaluation& evaluation) {
  Tensor result = scatter.initial.RowMajorCopy();
  const int64_t width = scatter.width;
  if (width == 0) return result;
  std::vector<bool> updated(result.size() / width);
  for (const int64_t target : scatter.targets) {
    if (target == kNowhere) continue;
    if (updated[target]) {
      evaluation.Note(Rule::kDuplicates);
      break;
    }
    updated[target] = true;
  }
  const Tensor updates = scatter.updates.Reshaped(scatter.updates.shape());
  WithType(result.dtype(), [&, to = result.origin(), reduction = scatter.reduction](auto type) {
    const int64_t bytes = width * SizeOf(type);
    for (const std::byte* from = updates.origin(); const int64_t target : scatter.targets) {
      for (int64_t i = 0; i < bytes && target != kNowhere; i += SizeOf(type)) {
        std::byte* const element = to + target * bytes + i;
        Combined(Scalar::Load(type, element), Scalar::Load(type, from + i), reduction)
            .Store(element);
      }
      from += bytes;
    }
  });
  return result;
}

Tensors EvaluateScatter(const Case& c, Evaluation& evaluation) {
  return {Apply(ResolveScatter(c, evaluation), evaluation)};
}

}  // namespace tiebreak
