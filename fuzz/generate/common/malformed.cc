// Malformed calls, for targets that promise to refuse them.
#include "fuzz/generate/common/context.h"

namespace tiebreak::generate {
namespace {

void MalformOperand(Draw& draw, Tensor& operand) {
  Dims shape = operand.shape();
  DType dtype = operand.dtype();
  switch (draw.Below(4)) {
    case 0:
      dtype = draw.Pick(kAllTypes);
      break;
    case 1:
      shape = shape + Dims::Filled(draw.OneIn(2) ? 1 : kMaxRank + 1 - shape.size(), 1);
      break;
    case 2:
      if (!shape.empty()) shape = shape.Without(static_cast<int>(draw.Below(shape.size())));
      break;
    default:
      if (!shape.empty()) ++shape[draw.Below(shape.size())];
  }
  operand = Tensor::Zeros(dtype, shape);
}

void MalformList(Draw& draw, Dims& list, std::initializer_list<int64_t> bad_entries) {
  if (list.empty() || draw.OneIn(3)) return list.push_back(list.empty() ? 1 : list[0]);
  const int64_t at = draw.Below(list.size());
  list[at] = draw.Pick(bad_entries);
}

void MalformAttr(Draw& draw, Attr attr, Case& c) {
  Attrs& attrs = c.attrs;
  const int64_t rank = c.x().rank();
  const std::initializer_list<int64_t> bad_axes{rank, -rank - 1, int64_t{1} << 32, INT64_MIN};
  switch (attr) {
    case Attr::kAxes:
      return MalformList(draw, attrs.axes.emplace(attrs.axes.value_or(Dims{})), bad_axes);
    case Attr::kAxis:
    case Attr::kBatchDims:
      (attr == Attr::kAxis ? attrs.axis : attrs.batch_dims) = draw.Pick(bad_axes);
      return;
    case Attr::kShape:
      if (!attrs.shape || draw.OneIn(4)) return attrs.shape.reset();
      attrs.shape = draw.Pick({*attrs.shape + Dims{-1}, *attrs.shape + Dims{INT64_MAX, 2}, Dims{}});
      return;
    case Attr::kWindow:
      return MalformList(draw, attrs.window, {0, -1, INT64_MAX});
    case Attr::kStride:
      return MalformList(draw, attrs.stride, {0, -1, INT64_MAX});
    case Attr::kDilation:
      return MalformList(draw, attrs.dilation, {0, -1, INT64_MAX});
    case Attr::kPadding:
      attrs.padding.before = attrs.padding.after =
          Dims::Filled(static_cast<int>(draw.Between(1, 4)), -1);
      return;
    case Attr::kIndex:
      attrs.index = IndexForm::kCoords;
      return;
    case Attr::kIndexDType:
      attrs.index_dtype = draw.Pick(kAllTypes - kIntegerTypes);
      return;
    case Attr::kBorder:
      attrs.border = Border::kConstant;
      return;
    case Attr::kPoolIndex:
      attrs.pool_index = PoolIndex::kPlane;
      return;
    default:
      return MalformOperand(draw, c.inputs.back());
  }
}

}  // namespace

void Malform(Draw& draw, Case& c) {
  const AttrSet attrs = Info(c.op).attrs;
  if (!attrs.empty() && draw.OneIn(2)) return MalformAttr(draw, draw.Pick(attrs), c);
  MalformOperand(draw, c.inputs[draw.Below(std::ssize(c.inputs))]);
}

}  // namespace tiebreak::generate
