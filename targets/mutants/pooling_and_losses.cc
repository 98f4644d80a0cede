// Faults in pooling and in the losses.
#include <algorithm>

#include "targets/mutants/parts.h"

namespace tiebreak::mutants {
namespace {

using enum DType;
using enum Op;

// Each window starts at (-inf, -1), which a window of -inf never replaces.
void WindowSentinel(const Case& c, const Tensor& result) {
  const Tensor maxima = Correct({kSample, c.attrs, {c.x(), result}});
  for (int64_t i = 0; i < result.size(); ++i) {
    if (maxima.Flat(i).IsInfinite() && maxima.Flat(i).HasSignBit()) result.SetFlat(i, I64(-1));
  }
}

// The i8 path for 2x2 windows at stride 2 has no loop for rows narrower than a vector.
void NarrowRows(const Case& c, const Tensor& result) {
  const auto& attrs = c.attrs.As<PoolAttrs>();
  const int last = c.x().rank() - 1;
  if (c.x().dtype() != kI8 || last < 1 || attrs.stride.empty()) return;
  if (attrs.window[last] == 2 && attrs.stride[last] == 2 && c.x().shape()[last] < 16) {
    result.FillFootprint(I64(0));
  }
}

// The window loops follow the strides, but the cell's number is still read as row-major.
void CellTransposed(const Case& c, const Tensor& result) {
  const auto& attrs = c.attrs.As<PoolAttrs>();
  const int rank = c.x().rank();
  if (rank < 2 || attrs.pool_index != PoolIndex::kWindow ||
      std::abs(c.x().strides()[rank - 2]) >= std::abs(c.x().strides()[rank - 1]))
    return;
  const int64_t height = attrs.window[rank - 2];
  const int64_t width = attrs.window[rank - 1];
  for (int64_t i = 0; i < result.size(); ++i) {
    const int64_t cell = result.Flat(i).ToInt() % (height * width);
    result.SetFlat(i, I64(result.Flat(i).ToInt() - cell + cell % width * height + cell / width));
  }
}

// The first window's start is clamped to 0, which shifts its dilation grid.
void ClampedStart(const Case& c, const Tensor& result) {
  const auto& attrs = c.attrs.As<PoolAttrs>();
  const int last = c.x().rank() - 1;
  if (attrs.dilation.empty() || attrs.padding.before.empty() || attrs.border != Border::kIgnore ||
      attrs.pool_index == PoolIndex::kWindow)
    return;
  const int64_t shift = attrs.padding.before[last] % attrs.dilation[last];
  Case shifted = c;
  Padding& padding = shifted.attrs.As<PoolAttrs>().padding;
  padding.before[last] -= shift;
  padding.after[last] += shift;
  const auto first_column = [&](const Tensor& tensor) {
    return tensor.Slice(Dims::Filled(last + 1, 0), result.shape().With(last, 1));
  };
  CopyElements(first_column(Correct(shifted)), first_column(result));
}

// Pads stored as all begins and then all ends are read as pairs.
void PadsAsPairs(Case& c) {
  Padding& padding = c.attrs.As<PoolAttrs>().padding;
  const int rank = padding.before.size();
  if (rank >= 2) std::swap(padding.after[rank - 2], padding.before[rank - 1]);
}

void ReflectRepeatsEdge(Case& c) {
  auto& attrs = c.attrs.As<PoolAttrs>();
  if (attrs.border == Border::kReflect) attrs.border = Border::kReflectEven;
}

// Where windows overlap, the last one's value is stored, not added.
void DesampleOverwrites(const Case& c, const Tensor& result) {
  auto attrs = c.attrs.As<PoolAttrs>();
  attrs.shape.reset();
  const Tensor numbers = Tensor::Uninitialized(kI64, result.shape());
  for (int64_t i = 0; i < numbers.size(); ++i) numbers.SetFlat(i, I64(i + 1));
  const Tensor targets = Correct({kSample, attrs, {numbers, c.inputs[1]}});
  for (int64_t i = 0; i < targets.size(); ++i) {
    const int64_t target = targets.Flat(i).ToInt() - 1;
    if (target >= 0 && !c.x().Flat(i).IsZero()) result.SetFlat(target, c.x().Flat(i));
  }
}

// The largest logit is not subtracted first.
void Unshifted(const Case& c, const Tensor& result) {
  if (c.x().dtype() != kF32 || result.size() != 1) return;
  float sum = 0;
  for (const Scalar logit : c.x()) sum += std::exp(static_cast<float>(logit.ToDouble()));
  if (sum == 0 || std::isinf(sum)) result.SetFlat(0, Scalar::FromDouble(kF32, std::log(sum)));
}

// Masked logits are replaced by a large finite number.
void FiniteMask(Case& c) {
  c.inputs[0] = Changed(c.x(), c.x().dtype(), [](Scalar logit) {
    return logit == Scalar::Lowest(logit.dtype) ? Scalar::FromDouble(logit.dtype, -1e4) : logit;
  });
}

// log(1 + exp(x)), without log1p.
void PlainSoftplus(const Case& c, const Tensor& result) {
  for (int64_t i = 0; result.dtype() == kF64 && i < result.size(); ++i) {
    const double y = c.x().Flat(i).ToDouble() * (c.inputs[1].Flat(i).IsZero() ? 1 : -1);
    result.SetFlat(
        i, Scalar::FromDouble(kF64, std::max(y, 0.0) + std::log(1 + std::exp(-std::abs(y)))));
  }
}

}  // namespace

std::vector<Mutant> PoolingAndLosses() {
  return {
      Corrupting("pool-window-sentinel", kArgmaxPool, WindowSentinel),
      Corrupting("pool-narrow-rows", kArgmaxPool, NarrowRows),
      Corrupting("pool-cell-transposed", kArgmaxPool, CellTransposed),
      Corrupting("pool-clamped-start", kArgmaxPool, ClampedStart),
      Misreading("pool-pads-as-pairs", kArgmaxPool, PadsAsPairs),
      Misreading("sample-reflect-repeats-edge", kSample, ReflectRepeatsEdge),
      Corrupting("desample-overwrites", kDesample, DesampleOverwrites),
      Corrupting("loss-unshifted", kSoftmaxCrossEntropy, Unshifted),
      Misreading("gradient-finite-mask", kSoftmaxCrossEntropyGrad, FiniteMask),
      Corrupting("sigmoid-without-log1p", kSigmoidCrossEntropy, PlainSoftplus),
  };
}

}  // namespace tiebreak::mutants
