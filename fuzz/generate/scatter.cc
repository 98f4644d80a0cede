// scatter_elements and scatter_nd.
#include "fuzz/generate/common/indices.h"
#include "fuzz/generate/common/layouts.h"
#include "fuzz/generate/common/shapes.h"
#include "fuzz/generate/common/values.h"

namespace tiebreak::generate {
namespace {

Case WithOperands(Context& in, const Attrs& attrs, const Dims& shape, const Tensor& indices,
                  const Dims& updates) {
  // Exact arithmetic leaves a lost update nowhere to hide, in whatever order they are applied.
  const bool arithmetic = attrs.reduction == Reduction::kAdd || attrs.reduction == Reduction::kMul;
  const bool exact = in.values.OneIn(arithmetic ? 2 : 5);
  const int64_t least = in.values.Pick({1, -2});
  const auto operand = [&](Draw& draw, const Dims& extents) {
    return LayOut(in.layouts, exact ? DrawIntegers(draw, in.dtype, extents, least, 3)
                                    : DrawPayload(draw, in.dtype, extents));
  };
  return {in.op, attrs, {operand(in.values, shape), indices, operand(in.updates, updates)}};
}

}  // namespace

Decoded ScatterRecipe(Context& in) {
  Attrs attrs;
  if (in.Supports(Attr::kReduction)) {
    // Add is the reduction that libraries give threaded and sorted paths of its own.
    attrs.reduction =
        in.attrs.OneIn(4) ? Reduction::kAdd : in.attrs.Pick(EnumSet<Reduction>::All());
  }
  if (in.op == Op::kScatterElements) {
    const int rank = DrawRank(in, 1);
    int axis = 0;
    attrs.axis = DrawAxisAttr(in, rank, axis);
    const Dims shape = DrawShape(in, rank, {axis});
    const Tensor indices = DrawElementIndices(in, shape, axis);
    return {WithOperands(in, attrs, shape, indices, indices.shape())};
  }
  const int rank = DrawRank(in, 0);
  const auto length =
      static_cast<int>(rank == 0 || in.attrs.OneIn(10) ? 0 : in.attrs.Between(1, rank));
  const Dims shape = DrawShape(in, rank, Dims::Iota(length));
  const Dims slice = shape.From(length);
  const int tuple_rank = std::min(in.attrs.Weighted({1, 5, 2, 1}), kMaxRank - slice.size());
  const Dims tuples =
      DrawIndexShape(in, tuple_rank, std::max<int64_t>(ElementCount(slice), length));
  return {
      WithOperands(in, attrs, shape, DrawTuples(in, tuples, shape.Sub(0, length)), tuples + slice)};
}

}  // namespace tiebreak::generate
