#include "properties/lowerings.h"

#include <algorithm>

#include "reference/semantics/evaluation.h"
#include "reference/semantics/order.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

Scalar I64(int64_t value) { return Scalar::FromInt(DType::kI64, value); }

Subspans SpansOf(const Tensor& x, const ReduceAttrs& attrs) {
  return Subspans::Over(x.shape(), NormalAxes(attrs.axes, x.rank()));
}

}  // namespace

LastByFlip::LastByFlip(Op op, const ReduceAttrs& attrs)
    : op_(op), attrs_{.axes = attrs.axes, .keepdims = attrs.keepdims} {}

Tensor LastByFlip::operator()(const Backend& backend, const Tensor& x) const {
  const Tensor flipped = backend({Op::kFlip, GatherAttrs{.axes = attrs_.axes}, {x}});
  Tensor indices = backend({op_, attrs_, {flipped}}).RowMajorCopy();
  const int64_t last = SpansOf(x, attrs_).length() - 1;
  for (int64_t i = 0; i < indices.size(); ++i) {
    Require(indices.dtype() == DType::kI64 && indices.Flat(i).ToInt() >= 0, "bad index ",
            indices.Flat(i));
    indices.SetFlat(i, I64(last - indices.Flat(i).ToInt()));
  }
  return indices;
}

Tensor FromBothEnds(const Backend& backend, const Case& c) {
  const auto& attrs = c.attrs.As<ReduceAttrs>();
  const ReduceAttrs plain{.axes = attrs.axes, .keepdims = attrs.keepdims};
  const Tensor forward = backend({c.op, plain, {c.x()}});
  Tensor indices = LastByFlip(c.op, plain)(backend, c.x());
  for (int64_t i = 0; i < indices.size(); ++i) {
    const auto [lesser, greater] = std::minmax({forward.Flat(i).ToInt(), indices.Flat(i).ToInt()});
    indices.SetFlat(i, I64(attrs.tie == Tie::kFirst ? lesser : greater));
  }
  return indices;
}

Tensor ByEquality(const Backend& backend, const Case& c) {
  const auto& attrs = c.attrs.As<ReduceAttrs>();
  const ReduceAttrs plain{.axes = attrs.axes, .keepdims = attrs.keepdims};
  const Subspans spans = SpansOf(c.x(), plain);
  const bool first = attrs.tie == Tie::kFirst;
  const Tensor extrema = backend({ValueOp(c.op), plain, {c.x()}});
  const Tensor positions = Tensor::Full(spans.shape, I64(first ? spans.length() : -1));
  for (int64_t subspan = 0; subspan < spans.count(); ++subspan) {
    for (int64_t local = 0; local < spans.length(); ++local) {
      const Dims at = spans.CoordsOf(subspan, local);
      // Plain == would miss a NaN.
      if (Order{}.Tied(c.x().At(at), extrema.Flat(subspan))) positions.Set(at, I64(local));
    }
  }
  return backend({first ? Op::kReduceMin : Op::kReduceMax, plain, {positions}});
}

Tensor ByFlattening(const Backend& backend, const Case& c) {
  const auto& attrs = c.attrs.As<ReduceAttrs>();
  const Dims axes = NormalAxes(attrs.axes, c.x().rank());
  const Subspans spans = SpansOf(c.x(), attrs);
  Dims kept;
  Dims reduced;  // In ascending order, as a local offset counts them.
  Dims shape;
  for (int axis = 0; axis < c.x().rank(); ++axis) {
    (axes.Has(axis) ? reduced : kept).push_back(axis);
    if (attrs.keepdims || !axes.Has(axis)) shape.push_back(spans.starts[axis]);
  }
  const Tensor rows = c.x().Transposed(kept + reduced).Reshaped({spans.count(), spans.length()});
  return backend({c.op, ReduceAttrs{.axes = Dims{1}, .tie = attrs.tie}, {rows}}).Reshaped(shape);
}

}  // namespace tiebreak
