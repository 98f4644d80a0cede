// flip, gather, gather_elements, gather_nd and gather_offsets: each result element is a copy.
#include "reference/semantics/gather.h"

#include "reference/semantics/families.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

Tensor Flip(const Tensor& x, const Dims& axes) {
  Tensor result = Tensor::Uninitialized(x.dtype(), x.shape());
  for (const Dims& at : Coordinates(x.shape())) {
    Dims from = at;
    for (const int64_t axis : axes) from[axis] = x.shape()[axis] - 1 - at[axis];
    result.Set(at, x.At(from));
  }
  return result;
}

Tensor Gather(const Tensor& x, const Tensor& indices, int axis, Evaluation& evaluation) {
  const Dims& shape = x.shape();
  // An index is checked even if the slices that it selects are empty.
  for (const Scalar index : indices) evaluation.Resolve(index, shape[axis]);
  Tensor result =
      Tensor::Uninitialized(x.dtype(), shape.Sub(0, axis) + indices.shape() + shape.From(axis + 1));
  const int after = axis + indices.rank();
  for (const Dims& at : Coordinates(result.shape())) {
    const auto index = evaluation.Resolve(indices.At(at.Sub(axis, after)), shape[axis]);
    result.Set(at, index ? x.At(at.Sub(0, axis) + Dims{*index} + at.From(after))
                         : evaluation.Missing(x.dtype()));
  }
  return result;
}

Tensor GatherElements(const Tensor& x, const Tensor& indices, int axis, Evaluation& evaluation) {
  CheckElementIndices(x.shape(), indices.shape(), axis, evaluation);
  Tensor result = Tensor::Uninitialized(x.dtype(), indices.shape());
  for (const Dims& at : Coordinates(indices.shape())) {
    const auto index = evaluation.Resolve(indices.At(at), x.shape()[axis]);
    result.Set(at, index ? x.At(at.With(axis, *index)) : evaluation.Missing(x.dtype()));
  }
  return result;
}

Tensor GatherNd(const Tensor& x, const Tensor& indices, int64_t batch_dims,
                Evaluation& evaluation) {
  Require(batch_dims >= 0 && batch_dims <= x.rank() && batch_dims < indices.rank(), "batch_dims ",
          batch_dims, " is out of range for ranks ", x.rank(), " and ", indices.rank());
  const int batch = static_cast<int>(batch_dims);
  Require(x.shape().Sub(0, batch) == indices.shape().Sub(0, batch), "x ", x.shape(),
          " and indices ", indices.shape(), " differ on the batch axes");
  const int length = TupleLength(x.shape(), indices.shape(), batch);
  const Dims tuples = indices.shape().Sub(0, indices.rank() - 1);
  const Dims slice = x.shape().From(batch + length);
  Tensor result = Tensor::Uninitialized(x.dtype(), tuples + slice);
  if (result.size() == 0 && indices.size() == 0) return result;
  for (const Dims& at : Coordinates(tuples)) {
    const auto from =
        evaluation.Resolve(TupleAt(indices, Ravel(at, tuples)), x.shape().From(batch));
    for (const Dims& within : Coordinates(slice)) {
      result.Set(at + within,
                 from ? x.At(at.Sub(0, batch) + *from + within) : evaluation.Missing(x.dtype()));
    }
  }
  return result;
}

Tensor GatherOffsets(const Tensor& x, const Tensor& offsets, IndexForm form,
                     Evaluation& evaluation) {
  Require(form != IndexForm::kCoords, "gather_offsets takes local or global offsets");
  const bool global = form == IndexForm::kGlobal;
  // A global offset is a local one into the single subspan that covers everything.
  const Subspans spans = Subspans::MarkedBy(x.shape(), global ? Dims{} : offsets.shape());
  Tensor result = Tensor::Uninitialized(x.dtype(), offsets.shape());
  for (int64_t i = 0; i < offsets.size(); ++i) {
    const auto local = evaluation.Resolve(offsets.Flat(i), spans.length());
    result.SetFlat(
        i, local ? x.At(spans.CoordsOf(global ? 0 : i, *local)) : evaluation.Missing(x.dtype()));
  }
  return result;
}

}  // namespace

void CheckElementIndices(const Dims& x, const Dims& indices, int axis, Evaluation& evaluation) {
  Require(indices.size() == x.size(), "indices ", indices, " must have the rank of x ", x);
  for (int other = 0; other < x.size(); ++other) {
    if (other == axis) continue;
    Require(indices[other] <= x[other], "indices ", indices, " are larger than x ", x, " on axis ",
            other);
    if (indices[other] < x[other]) evaluation.Note(Rule::kSmallerIndices);
  }
}

int TupleLength(const Dims& x, const Dims& indices, int batch_dims) {
  Require(!indices.empty(), "indices need a last axis that holds the tuples");
  Require(indices.back() <= x.size() - batch_dims, "index tuples of length ", indices.back(),
          " are too long for x ", x);
  return static_cast<int>(indices.back());
}

Tensors EvaluateGather(const Case& c, Evaluation& evaluation) {
  const auto& attrs = c.attrs.As<GatherAttrs>();
  const Tensor& x = c.x();
  const Tensor& indices = c.inputs.back();
  switch (c.op) {
    case Op::kFlip:
      return {Flip(x, NormalAxes(attrs.axes, x.rank()))};
    case Op::kGather:
      return {Gather(x, indices, NormalAxis(attrs.axis, x.rank()), evaluation)};
    case Op::kGatherElements:
      return {GatherElements(x, indices, NormalAxis(attrs.axis, x.rank()), evaluation)};
    case Op::kGatherNd:
      return {GatherNd(x, indices, attrs.batch_dims, evaluation)};
    default:
      return {GatherOffsets(x, indices, attrs.index, evaluation)};
  }
}

}  // namespace tiebreak
