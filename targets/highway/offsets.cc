// Offset conversion. A global offset is what a Locator finds in a row-major grid; going the other
// way is vector division by each extent in turn.
#include <algorithm>
#include <array>

#include "targets/highway/families.h"
#include "targets/highway/locator.h"

namespace tiebreak::highway {
namespace {

int64_t* Numbers(const Tensor& result) { return reinterpret_cast<int64_t*>(result.origin()); }

Tensor WriteOffsets(Locator locator, const Tensor& result) {
  locator.ForEachTile([&](int64_t first, int64_t count, const int64_t* offsets) {
    std::copy_n(offsets, count, Numbers(result) + first);
  });
  return result;
}

Tensor OneHot(Locator locator, const Tensor& result) {
  const Scalar one = Scalar::FromInt(result.dtype(), 1);
  std::ranges::fill(result.Footprint(), std::byte{0});
  locator.ForEachTile([&](int64_t /*first*/, int64_t count, const int64_t* offsets) {
    for (int64_t i = 0; i < count; ++i) one.Store(result.origin() + offsets[i] * SizeOf(one.dtype));
  });
  return result;
}

Tensor ToCoords(const Isa& isa, const Tensor& offsets, const Dims& shape, const Tensor& result) {
  Reader reader(isa, offsets);
  Tile rest;
  Tile digits;
  const int rank = shape.size();
  ForEachPart(offsets.size(), kTile, [&](int64_t first, int64_t count) {
    ReadPositions(isa, reader, offsets.dtype(), count, ElementCount(shape), rest.data());
    for (int axis = rank - 1; axis >= 0; --axis) {
      if (axis > 0) isa.index.divide(rest.data(), count, shape[axis], digits.data());
      const int64_t* const coords = axis > 0 ? digits.data() : rest.data();
      int64_t* const to = Numbers(result) + first * rank + axis;
      for (int64_t i = 0; i < count; ++i) to[i * rank] = coords[i];
    }
  });
  return result;
}

Tensor ToLocal(const Isa& isa, const Tensor& offsets, const Dims& shape, const Allocate& allocate) {
  const AxisMask reduced = MarkedAxes(shape, offsets.shape());
  // One pass of divisions gives each offset's place within its subspan, and which subspan that is.
  Dims weights = shape;
  std::array<int64_t, 2> products{1, 1};
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    int64_t& product = products[reduced >> axis & 1];
    weights[axis] = product;
    product *= shape[axis];
  }
  const Tensor result = allocate(DType::kI64, offsets.shape());
  Reader reader(isa, offsets);
  Tile rest;
  Tile digits;
  Tile subspans;
  ForEachPart(offsets.size(), kTile, [&](int64_t first, int64_t count) {
    ReadPositions(isa, reader, offsets.dtype(), count, ElementCount(shape), rest.data());
    int64_t* const locals = Numbers(result) + first;
    std::fill_n(locals, count, 0);
    std::fill_n(subspans.data(), count, 0);
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
      isa.index.divide(rest.data(), count, shape[axis], digits.data());
      isa.index.advance(digits.data(), count, weights[axis],
                        (reduced >> axis & 1) != 0 ? locals : subspans.data());
    }
    for (int64_t i = 0; i < count; ++i) {
      Require(subspans[i] == first + i, "a global offset is out of range for its subspan");
    }
  });
  return result;
}

}  // namespace

Tensor ConvertOffsets(const Isa& isa, const Case& c, const Allocate& allocate) {
  const auto& attrs = c.attrs.As<OffsetsAttrs>();
  if (!attrs.shape) Throw<InvalidCase>("the attribute \"shape\" is missing");
  const Dims& shape = *attrs.shape;
  ElementCount(shape);
  const Tensor& x = c.x();
  if (c.op == Op::kGlobalToLocal) return ToLocal(isa, x, shape, allocate);
  if (c.op == Op::kUnravel) {
    return ToCoords(isa, x, shape, allocate(DType::kI64, x.shape() + Dims{shape.size()}));
  }
  if (c.op == Op::kRavel) {
    Require(x.rank() > 0 && x.shape().back() == shape.size(), "coords ", x.shape(), " do not fit ",
            shape);
    return WriteOffsets(Locator::ByTuples(isa, Grid::RowMajor(shape), x, 0),
                        allocate(DType::kI64, x.shape().Sub(0, x.rank() - 1)));
  }
  const Locator locator = Locator::InSubspans(isa, Grid::RowMajor(shape), x);
  return c.op == Op::kOneHot ? OneHot(locator, allocate(attrs.dtype, shape))
                             : WriteOffsets(locator, allocate(DType::kI64, x.shape()));
}

}  // namespace tiebreak::highway
