// Faults in gather, scatter and offset conversion.
#include <algorithm>

#include "targets/mutants/parts.h"

namespace tiebreak::mutants {
namespace {

using enum DType;
using enum Op;

// Takes a tensor that has no gaps for a row-major one.
Tensor AssumedRowMajor(const Tensor& tensor) {
  if (std::ssize(tensor.Footprint()) != tensor.size() * SizeOf(tensor.dtype())) return tensor;
  return {tensor.dtype(), tensor.shape(), RowMajorStrides(tensor.shape()),
          tensor.Footprint().data()};
}

void DataStridesIgnored(Case& c) { c.inputs[0] = AssumedRowMajor(c.x()); }
void UpdateStridesIgnored(Case& c) { c.inputs[2] = AssumedRowMajor(c.inputs[2]); }

void NegativeClamped(Case& c) {
  c.inputs[1] =
      Changed(c.inputs[1], kI64, [](Scalar i) { return I64(std::max<int64_t>(i.ToInt(), 0)); });
}

void IndicesIn16Bits(Case& c) {
  c.inputs[1] =
      Changed(c.inputs[1], kI64, [](Scalar i) { return I64(static_cast<int16_t>(i.bits)); });
}

// Every negative axis is taken for -1.
void NegativeAxis(Case& c) {
  auto& attrs = c.attrs.As<ScatterAttrs>();
  attrs.axis = std::max<int64_t>(attrs.axis, -1);
}

// Offsets into the data are worked out with the extents of the indices.
void IndexExtents(Case& c) {
  auto& attrs = c.attrs.As<GatherAttrs>();
  if (!c.x().IsRowMajor()) return;
  const int64_t axis = attrs.axis < 0 ? attrs.axis + c.x().rank() : attrs.axis;
  const Dims shape = c.inputs[1].shape().With(axis, c.x().shape()[axis]);
  c.inputs[0] = Tensor(c.x().dtype(), shape, RowMajorStrides(shape), c.x().origin());
}

// Every batch reads from the first.
void BatchStride(Case& c) {
  if (c.attrs.As<GatherAttrs>().batch_dims < 2) return;
  c.inputs[0] = Tensor(c.x().dtype(), c.x().shape(), c.x().strides().With(1, 0), c.x().origin());
}

void GlobalAsLocal(Case& c) {
  if (c.inputs[1].size() > 1) c.attrs.As<GatherAttrs>().index = IndexForm::kLocal;
}

// A vector of bytes is reversed within each 16-byte half only.
void HalvesNotSwapped(const Case& c, const Tensor& result) {
  if (SizeOf(c.x().dtype()) != 1 || c.x().rank() != 1 || c.attrs.As<GatherAttrs>().axes == Dims{})
    return;
  for (std::byte* at = result.origin(); at + 32 <= result.origin() + result.size(); at += 32) {
    std::swap_ranges(at, at + 16, at + 16);
  }
}

// Eight lanes gather, add and scatter, so of two that collide only the later one counts.
void LanesCollide(Case& c) {
  if (c.attrs.As<ScatterAttrs>().reduction != Reduction::kAdd || c.x().rank() != 1) return;
  const Tensor& indices = c.inputs[1];
  const Tensor& updates = c.inputs[2] = c.inputs[2].RowMajorCopy();
  for (int64_t i = 0; i < indices.size() / 8 * 8; ++i) {
    for (int64_t later = i + 1; later % 8 != 0; ++later) {
      if (indices.Flat(later) == indices.Flat(i)) updates.SetFlat(i, {updates.dtype(), 0});
    }
  }
}

// With empty tuples the target never changes, and the load of it is hoisted out of the loop.
void HoistedLoad(Case& c) {
  if (c.inputs[1].rank() != 2 || c.inputs[1].shape()[1] != 0 || c.inputs[1].shape()[0] < 2) return;
  for (Tensor& operand : std::span(c.inputs).subspan(1)) {
    operand = operand.Slice(Dims::Filled(operand.rank(), 0).With(0, operand.shape()[0] - 1),
                            operand.shape().With(0, 1));
  }
}

// A pair is taken for two indices on the first axis, so the update fills its whole block.
void TupleAsList(const Case& c, const Tensor& result) {
  const Tensor& indices = c.inputs[1];
  if (indices.shape().back() != 2 || indices.size() == 0 ||
      c.attrs.As<ScatterAttrs>().reduction != Reduction::kNone)
    return;
  const Dims& shape = result.shape();
  const auto slice = [&](int64_t row, int64_t column) {
    const Dims start{(row + shape[0]) % shape[0], (column + shape[1]) % shape[1]};
    return result.Slice(start + Dims::Filled(shape.size() - 2, 0), Dims{1, 1} + shape.From(2));
  };
  const int64_t row = indices.Flat(0).ToInt();
  const Tensor update = slice(row, indices.Flat(1).ToInt()).RowMajorCopy();
  for (int64_t column = 0; column < shape[1]; ++column) CopyElements(update, slice(row, column));
}

void MulOverwrites(Case& c) {
  auto& attrs = c.attrs.As<ScatterAttrs>();
  if (attrs.reduction == Reduction::kMul) attrs.reduction = Reduction::kNone;
}

void NaNUpdateLoses(Case& c) {
  if (c.attrs.As<ScatterAttrs>().reduction != Reduction::kMax) return;
  c.inputs[2] = Changed(c.inputs[2], c.x().dtype(),
                        [](Scalar u) { return u.IsNaN() ? Scalar::Lowest(u.dtype) : u; });
}

void ProductIn32Bits(const Case&, const Tensor& result) {
  for (int64_t i = 0; i < result.size(); ++i)
    result.SetFlat(i, I64(static_cast<uint32_t>(result.Flat(i).bits)));
}

void DividesInDouble(Case& c) {
  const int64_t last = ElementCount(*c.attrs.As<OffsetsAttrs>().shape) - 1;
  c.inputs[0] = Changed(c.x(), kI64, [&](Scalar offset) {
    const double rounded = offset.ToDouble();
    return rounded < static_cast<double>(last) ? I64(static_cast<int64_t>(rounded)) : I64(last);
  });
}

// Right only if the reduced axes are the trailing ones.
void TrailingAxesAssumed(const Case& c, const Tensor& result) {
  const int64_t length = ElementCount(*c.attrs.As<OffsetsAttrs>().shape) / result.size();
  for (int64_t i = 0; i < result.size(); ++i) {
    const int64_t local = c.x().Flat(i).ToInt();
    result.SetFlat(i, I64(i * length + (local < 0 ? local + length : local)));
  }
}

// The "on" value of bf16 is written with the bits of f16.
void WrongOne(const Case&, const Tensor& result) {
  for (int64_t i = 0; result.dtype() == kBF16 && i < result.size(); ++i) {
    if (!result.Flat(i).IsZero()) result.SetFlat(i, {kBF16, Scalar::FromInt(kF16, 1).bits});
  }
}

}  // namespace

std::vector<Mutant> Indexing() {
  return {
      Misreading("gather-strides-ignored", kGatherElements, DataStridesIgnored),
      Misreading("gather-negative-clamped", kGatherNd, NegativeClamped),
      Misreading("gather-index-in-i16", kGather, IndicesIn16Bits),
      Misreading("gather-index-extents", kGatherElements, IndexExtents),
      Misreading("gather-second-batch-axis", kGatherNd, BatchStride),
      Misreading("gather-global-as-local", kGatherOffsets, GlobalAsLocal),
      Corrupting("flip-halves-not-swapped", kFlip, HalvesNotSwapped),
      Misreading("scatter-negative-axis", kScatterElements, NegativeAxis),
      Misreading("scatter-strides-ignored", kScatterElements, UpdateStridesIgnored),
      Misreading("scatter-lanes-collide", kScatterElements, LanesCollide),
      Misreading("scatter-empty-tuples", kScatterNd, HoistedLoad),
      Corrupting("scatter-tuple-as-list", kScatterNd, TupleAsList),
      Misreading("scatter-mul-overwrites", kScatterElements, MulOverwrites),
      Misreading("scatter-max-drops-nan", kScatterNd, NaNUpdateLoses),
      Corrupting("ravel-in-32-bits", kRavel, ProductIn32Bits),
      Misreading("unravel-through-f64", kUnravel, DividesInDouble),
      Corrupting("offsets-trailing-axes", kLocalToGlobal, TrailingAxesAssumed),
      Corrupting("one-hot-bf16-one", kOneHot, WrongOne),
  };
}

}  // namespace tiebreak::mutants
