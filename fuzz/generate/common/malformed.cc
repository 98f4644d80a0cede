#include "fuzz/generate/common/malformed.h"

namespace tiebreak::generate {
namespace {

constexpr int64_t kPast32Bits = int64_t{1} << 32;

void MalformOperand(Draw& draw, Tensor& operand) {
  Dims shape = operand.shape();
  DType dtype = operand.dtype();
  enum Change : uint8_t { kType, kMoreAxes, kFewerAxes, kLongerAxis };
  switch (draw.Pick({kType, kMoreAxes, kFewerAxes, kLongerAxis})) {
    case kType:
      dtype = draw.Pick(kAllTypes);
      break;
    case kMoreAxes:
      shape = shape + Dims::Filled(draw.OneIn(2) ? 1 : kMaxRank + 1 - shape.size(), 1);
      break;
    case kFewerAxes:
      if (!shape.empty()) shape = shape.Without(static_cast<int>(draw.Below(shape.size())));
      break;
    case kLongerAxis:
      if (!shape.empty()) ++shape[draw.Below(shape.size())];
  }
  operand = Tensor::Zeros(dtype, shape);
}

// For the attributes that mean the same in every family.
bool MalformCommonAttr(Draw& draw, Attr attr, Case& c) {
  const int64_t rank = c.x().rank();
  if (attr == Attr::kAxes) {
    std::optional<Dims>& axes = *c.attrs.Find<std::optional<Dims>>(attr);
    MalformList(draw, axes.emplace(axes.value_or(Dims{})),
                {rank, -rank - 1, kPast32Bits, INT64_MIN});
  } else if (attr == Attr::kAxis) {
    *c.attrs.Find<int64_t>(attr) = DrawBadAxis(draw, rank);
  } else if (attr == Attr::kShape) {
    std::optional<Dims>& shape = *c.attrs.Find<std::optional<Dims>>(attr);
    if (!shape || draw.OneIn(4)) {
      shape.reset();
    } else {
      shape = draw.Pick({*shape + Dims{-1}, *shape + Dims{INT64_MAX, 2}, Dims{}});
    }
  } else if (attr == Attr::kIndexDType) {
    *c.attrs.Find<DType>(attr) = draw.Pick(kAllTypes - kIntegerTypes);
  } else if (auto* const form = c.attrs.Find<IndexForm>(attr)) {
    *form = IndexForm::kCoords;
  } else {
    return false;
  }
  return true;
}

}  // namespace

void MalformList(Draw& draw, Dims& list, std::initializer_list<int64_t> bad_entries) {
  if (list.empty() || draw.OneIn(3)) return list.push_back(list.empty() ? 1 : list[0]);
  const int64_t at = draw.Below(list.size());
  list[at] = draw.Pick(bad_entries);
}

int64_t DrawBadAxis(Draw& draw, int64_t rank) {
  return draw.Pick<int64_t>({rank, -rank - 1, kPast32Bits, INT64_MIN});
}

void Malform(const Generator& family, Draw& draw, Case& c) {
  const AttrSet attrs = Info(c.op).attrs;
  if (attrs.empty() || !draw.OneIn(2))
    return MalformOperand(draw, c.inputs[draw.Below(std::ssize(c.inputs))]);
  const Attr attr = attrs.Nth(draw.Below(attrs.size()));
  if (!family.Malform(draw, attr, c) && !MalformCommonAttr(draw, attr, c))
    MalformOperand(draw, c.inputs.back());
}

}  // namespace tiebreak::generate
