// argmax, argmin, reduce_max and reduce_min.
#include "fuzz/generate/common/context.h"
#include "fuzz/generate/common/layouts.h"
#include "fuzz/generate/common/scalars.h"
#include "fuzz/generate/common/shapes.h"
#include "fuzz/generate/common/values.h"

namespace tiebreak::generate {
namespace {

// From this length on, the reference would take longer than the target.
constexpr int64_t kLongRow = 100'000;

struct PlantedRows {
  Tensor rows;
  Tensor answers;  // One for each row.
};

// Rows of losers, each with its winner near the end and perhaps an equal one anywhere.
PlantedRows PlantWinners(Context& in, const Attrs& attrs, int64_t count, int64_t length) {
  Draw& draw = in.values;
  const bool max = DirectionOf(in.op) == Direction::kMax;
  const bool flag = in.dtype == DType::kBool;
  const int64_t least = flag                           ? (max ? 0 : 1)
                        : kUnsignedTypes.Has(in.dtype) ? 1
                                                       : draw.Pick({1, -20});
  const int64_t most = flag ? least : least + draw.Pick({0, 9});
  const Scalar best = IsFloat(in.dtype) && draw.OneIn(5)
                          ? DrawNaN(draw, in.dtype)
                          : Scalar::FromInt(in.dtype, max ? most + 1 : least - 1);
  const bool gives_indices = Info(in.op).result == Role::kIndex;
  PlantedRows planted{DrawIntegers(draw, in.dtype, {count, length}, least, most),
                      Tensor::Uninitialized(gives_indices ? attrs.index_dtype : in.dtype, {count})};
  for (int64_t row = 0; row < count; ++row) {
    const int64_t late = length - 1 - draw.Pick({0, 0, 0, 1, 2});
    const int64_t twin = draw.OneIn(2) ? DrawPosition(draw, length, -1) : late;
    for (const int64_t position : {late, twin}) planted.rows.Set({row, position}, best);
    const int64_t winner = attrs.tie == Tie::kFirst ? std::min(late, twin) : std::max(late, twin);
    planted.answers.SetFlat(row, gives_indices ? Scalar::FromInt(attrs.index_dtype, winner) : best);
  }
  return planted;
}

Dims ResultShape(const Dims& shape, const Dims& axes, bool keepdims) {
  Dims result;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (keepdims || !axes.Has(axis)) result.push_back(axes.Has(axis) ? 1 : shape[axis]);
  }
  return result;
}

}  // namespace

Decoded ReduceRecipe(Context& in) {
  Case c{in.op};
  Attrs& attrs = c.attrs;
  const int rank = DrawRank(in, in.support.one_axis ? 1 : 0);
  Dims axes;
  attrs.axes = DrawAxesAttr(in, rank, axes);
  attrs.keepdims = in.Supports(Attr::kKeepdims) && in.attrs.OneIn(3);
  if (Info(in.op).result == Role::kIndex) {
    if (in.Supports(Attr::kTie) && in.attrs.Below(5) < 2) attrs.tie = Tie::kLast;
    if (in.Supports(Attr::kIndex))
      attrs.index = static_cast<IndexForm>(in.attrs.Weighted({4, 1, 1}));
    if (in.Supports(Attr::kIndexDType)) attrs.index_dtype = in.index_dtype;
  }
  const Dims shape = DrawShape(in, rank, axes);
  const Dims result = ResultShape(shape, axes, attrs.keepdims);
  const int64_t count = ElementCount(result);
  const int64_t length = CountOn(shape, axes);
  if (attrs.index == IndexForm::kCoords && count * axes.size() > in.limit) {
    attrs.index = IndexForm::kGlobal;
  }

  const bool plain_index =
      attrs.index == IndexForm::kLocal && length <= Scalar::Highest(attrs.index_dtype).ToInt();
  if (in.length > 0 && length >= kLongRow && plain_index && !in.values.OneIn(3)) {
    const PlantedRows planted = PlantWinners(in, attrs, count, length);
    c.inputs = {LayOut(in.layouts, SpreadRows(planted.rows, shape, axes), false)};
    return {c, planted.answers.Reshaped(result)};
  }
  const Tensor rows = DrawRows(in.values, in.dtype, count, length, DirectionOf(in.op));
  c.inputs = {LayOut(in.layouts, SpreadRows(rows, shape, axes))};
  return {c};
}

}  // namespace tiebreak::generate
