// Conversions between the ways of naming an element: local and global offsets, coordinates, and
// a one-hot mask. `shape` needs no storage, so it may be far larger than any tensor.
#include "reference/semantics/families.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

Scalar I64(int64_t value) { return Scalar::FromInt(DType::kI64, value); }

Tensor LocalToGlobal(const Tensor& offsets, const Dims& shape, Evaluation& evaluation) {
  const Subspans spans = Subspans::MarkedBy(shape, offsets.shape());
  const OffsetMap convert(spans);
  Tensor result = Tensor::Zeros(DType::kI64, offsets.shape());
  for (int64_t i = 0, length = spans.length(); i < offsets.size(); ++i) {
    if (const auto local = evaluation.Resolve(offsets.Flat(i), length)) {
      result.SetFlat(i, I64(convert.Global(i, *local)));
    }
  }
  return result;
}

Tensor GlobalToLocal(const Tensor& offsets, const Dims& shape, Evaluation& evaluation) {
  const Subspans spans = Subspans::MarkedBy(shape, offsets.shape());
  const OffsetMap convert(spans);
  Tensor result = Tensor::Zeros(DType::kI64, offsets.shape());
  for (int64_t i = 0, count = ElementCount(shape); i < offsets.size(); ++i) {
    const auto global = evaluation.Resolve(offsets.Flat(i), count);
    if (!global) continue;
    if (const auto local = convert.Local(i, *global)) {
      result.SetFlat(i, I64(*local));
    } else {
      evaluation.NoteError(Rule::kOutOfRange, "global offset ", *global,
                           " is out of range for subspan ", i);
    }
  }
  return result;
}

Tensor RavelAll(const Tensor& coords, const Dims& shape, Evaluation& evaluation) {
  Require(coords.rank() > 0 && coords.shape().back() == shape.size(), "coords ", coords.shape(),
          " need a last axis of ", shape.size(), ", the rank of shape ", shape);
  Tensor result = Tensor::Zeros(DType::kI64, coords.shape().Sub(0, coords.rank() - 1));
  for (int64_t i = 0; i < result.size(); ++i) {
    if (const auto offset = evaluation.Resolve(coords, i, shape)) result.SetFlat(i, I64(*offset));
  }
  return result;
}

Tensor UnravelAll(const Tensor& offsets, const Dims& shape, Evaluation& evaluation) {
  Tensor result = Tensor::Zeros(DType::kI64, offsets.shape() + Dims{shape.size()});
  for (int64_t i = 0, count = ElementCount(shape); i < offsets.size(); ++i) {
    if (const auto offset = evaluation.Resolve(offsets.Flat(i), count)) {
      int64_t position = i * shape.size();
      for (const int64_t coord : Unravel(*offset, shape)) result.SetFlat(position++, I64(coord));
    }
  }
  return result;
}

Tensor OneHot(const Tensor& offsets, const Dims& shape, DType dtype, Evaluation& evaluation) {
  const Subspans spans = Subspans::MarkedBy(shape, offsets.shape());
  const OffsetMap convert(spans);
  const Scalar one = Scalar::FromInt(dtype, 1);
  Tensor result = Tensor::Zeros(dtype, shape);
  for (int64_t i = 0, length = spans.length(); i < offsets.size(); ++i) {
    if (const auto local = evaluation.Resolve(offsets.Flat(i), length)) {
      result.SetFlat(convert.Global(i, *local), one);
    }
  }
  return result;
}

}  // namespace

Tensors EvaluateOffsets(const Case& c, Evaluation& evaluation) {
  const auto& attrs = c.attrs.As<OffsetsAttrs>();
  if (!attrs.shape) Throw<InvalidCase>(c.op, " needs the attribute \"shape\"");
  const Dims& shape = *attrs.shape;
  if (ElementCount(shape) == 0) evaluation.Note(Rule::kEmptyTensor);
  switch (c.op) {
    case Op::kLocalToGlobal:
      return {LocalToGlobal(c.x(), shape, evaluation)};
    case Op::kGlobalToLocal:
      return {GlobalToLocal(c.x(), shape, evaluation)};
    case Op::kRavel:
      return {RavelAll(c.x(), shape, evaluation)};
    case Op::kUnravel:
      return {UnravelAll(c.x(), shape, evaluation)};
    default:
      return {OneHot(c.x(), shape, attrs.dtype, evaluation)};
  }
}

}  // namespace tiebreak
