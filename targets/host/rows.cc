#include "targets/host/rows.h"

#include "targets/host/kernel_target.h"

namespace tiebreak {

Tensor ReduceRows(const Case& c, const Allocate& allocate, const RowKernel& kernel, bool aligned) {
  const auto& attrs = c.attrs.As<ReduceAttrs>();
  const Tensor& x = c.x();
  Dims starts = x.shape();
  Dims extents = Dims::Filled(x.rank(), 1);
  Dims reduced;
  for (int64_t axis : attrs.axes.value_or(Dims::Iota(x.rank()))) {
    axis += axis < 0 ? x.rank() : 0;
    Require(axis >= 0 && axis < x.rank() && !reduced.Has(axis), "an axis is bad or repeated");
    reduced.push_back(axis);
    std::swap(starts[axis], extents[axis]);
  }
  const int64_t length = ElementCount(extents);
  if (length == 0) throw NotImplemented("empty rows");
  Dims shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (attrs.keepdims || !reduced.Has(axis)) shape.push_back(starts[axis]);
  }
  Tensor result = allocate(GivesIndices(c.op) ? DType::kI64 : x.dtype(), shape);

  const bool in_place =
      x.Slice(Dims::Filled(x.rank(), 0), extents).IsRowMajor() && !(aligned && result.size() > 1);
  const Tensor copy = in_place ? Tensor() : allocate(x.dtype(), extents);
  std::byte* answer = result.origin();
  for (const Dims& start : Coordinates(starts)) {
    const Tensor row = x.Slice(start, extents);
    if (!in_place) CopyElements(row, copy);
    kernel(Tensor(x.dtype(), {length}, {1}, (in_place ? row : copy).origin()), answer);
    answer += SizeOf(result.dtype());
  }
  return result;
}

}  // namespace tiebreak
