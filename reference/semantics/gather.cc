// flip, gather, gather_elements, gather_nd and gather_offsets: each result element is a copy.
#include "reference/semantics/gather.h"

#include <cstring>

#include "reference/semantics/families.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

// Fills a result with slices of x. Both are seen as lists of slices, in row-major order.
class SliceCopier {
 public:
  SliceCopier(const Tensor& x, const Dims& shape, int64_t width, const Evaluation& evaluation)
      : result_(Tensor::Uninitialized(x.dtype(), shape)),
        x_(result_.size() < x.size() / 8 ? x : x.Reshaped(x.shape())),
        width_(width),
        missing_(evaluation.Missing(x.dtype())) {}

  // The next slice is number `first + index` of x.
  void Add(int64_t first, std::optional<int64_t> index) {
    const int64_t bytes = width_ * SizeOf(x_.dtype());
    if (index && width_ > 1 && x_.IsRowMajor()) {
      std::memcpy(result_.origin() + done_ * bytes, x_.origin() + (first + *index) * bytes, bytes);
    } else {
      for (int64_t i = 0; i < width_; ++i)
        result_.SetFlat(done_ * width_ + i,
                        index ? x_.Flat((first + *index) * width_ + i) : missing_);
    }
    ++done_;
  }
  const Tensor& result() const { return result_; }

 private:
  Tensor result_;
  Tensor x_;  // Row-major, unless little of it is read.
  int64_t width_;
  Scalar missing_;
  int64_t done_ = 0;
};

Tensor Flip(Tensor x, const Dims& axes) {
  for (const int64_t axis : axes) x = x.Reversed(axis);
  return x.RowMajorCopy();
}

Tensor Gather(const Tensor& x, const Tensor& indices, int axis, Evaluation& evaluation) {
  const Dims before = x.shape().Sub(0, axis);
  const Dims after = x.shape().From(axis + 1);
  const int64_t extent = x.shape()[axis];
  // An index is checked even if the slices that it selects are empty.
  for (const Scalar index : indices) evaluation.Resolve(index, extent);
  SliceCopier slices(x, before + indices.shape() + after, ElementCount(after), evaluation);
  const int64_t tables = slices.result().size() > 0 ? ElementCount(before) : 0;
  for (int64_t table = 0; table < tables; ++table) {
    for (int64_t i = 0; i < indices.size(); ++i)
      slices.Add(table * extent, evaluation.Resolve(indices.Flat(i), extent));
  }
  return slices.result();
}

Tensor GatherElements(const Tensor& x, const Tensor& indices, int axis, Evaluation& evaluation) {
  const ElementIndices sources(x.shape(), indices, axis, evaluation);
  Tensor result = Tensor::Uninitialized(x.dtype(), indices.shape());
  for (int64_t i = 0; i < result.size(); ++i) {
    const int64_t source = sources.Resolve(i, evaluation);
    result.SetFlat(i, source == kNowhere ? evaluation.Missing(x.dtype()) : x.Flat(source));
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
  SliceCopier slices(x, tuples + slice, ElementCount(slice), evaluation);
  if (slices.result().size() == 0 && indices.size() == 0) return slices.result();
  const Dims indexed = x.shape().Sub(batch, batch + length);
  const int64_t table = ElementCount(indexed);
  const int64_t each = ElementCount(tuples.From(batch));
  for (int64_t n = 0, count = ElementCount(tuples); n < count; ++n)
    slices.Add(n / each * table, evaluation.Resolve(indices, n, indexed));
  return slices.result();
}

Tensor GatherOffsets(const Tensor& x, const Tensor& offsets, IndexForm form,
                     Evaluation& evaluation) {
  Require(form != IndexForm::kCoords, "gather_offsets takes local or global offsets");
  const bool global = form == IndexForm::kGlobal;
  // A global offset is a local one into the single subspan that covers everything.
  const Subspans spans = Subspans::MarkedBy(x.shape(), global ? Dims{} : offsets.shape());
  Tensor result = Tensor::Uninitialized(x.dtype(), offsets.shape());
  const RowCursor rows(x, spans);
  for (int64_t i = 0, length = spans.length(); i < offsets.size(); ++i) {
    const auto local = evaluation.Resolve(offsets.Flat(i), length);
    result.SetFlat(i, local ? rows[global ? 0 : i].Flat(*local) : evaluation.Missing(x.dtype()));
  }
  return result;
}

void CheckElementIndices(const Dims& x, const Dims& indices, int axis, Evaluation& evaluation) {
  Require(indices.size() == x.size(), "indices ", indices, " must have the rank of x ", x);
  for (int other = 0; other < x.size(); ++other) {
    if (other == axis) continue;
    Require(indices[other] <= x[other], "indices ", indices, " are larger than x ", x, " on axis ",
            other);
    if (indices[other] < x[other]) evaluation.Note(Rule::kSmallerIndices);
  }
}

}  // namespace

ElementIndices::ElementIndices(const Dims& x, const Tensor& indices, int axis,
                               Evaluation& evaluation)
    : indices_(indices), extent_(x[axis]), stride_(RowMajorStrides(x)[axis]) {
  CheckElementIndices(x, indices.shape(), axis, evaluation);
  off_axis_ = {indices.shape(), RowMajorStrides(x).With(axis, 0)};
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
