// Laws of the offset conversions and one_hot.
#include "properties/laws/families.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

// As i64 and counted from the start. Element i ranges over extents[i % extents.size()].
Tensor Normalised(const Tensor& indices, const Dims& extents) {
  Tensor normal = Tensor::Uninitialized(DType::kI64, indices.shape());
  for (int64_t i = 0; i < indices.size(); ++i) {
    const int64_t index = indices.Flat(i).ToInt();
    normal.SetFlat(
        i, Scalar::FromInt(DType::kI64, index + (index < 0 ? extents[i % extents.size()] : 0)));
  }
  return normal;
}

void RoundTrip(Subject& subject, const Case& c) {
  const Dims& shape = DataShape(c);
  Op inverse = Op::kRavel;
  Dims extents{ElementCount(shape)};
  if (c.op == Op::kRavel) {
    inverse = Op::kUnravel;
    extents = shape;
  } else if (c.op == Op::kLocalToGlobal) {
    inverse = Op::kGlobalToLocal;
    extents = {Subspans::MarkedBy(shape, c.x().shape()).length()};
  } else if (c.op == Op::kGlobalToLocal) {
    inverse = Op::kLocalToGlobal;
  }
  subject.ExpectSame("the input", Normalised(c.x(), extents), "its conversion converted back",
                     subject.Assisted({inverse, c.attrs, {subject(c)}}));
}

void OneHot(Subject& subject, const Case& c) {
  const Subspans spans = Subspans::MarkedBy(DataShape(c), c.x().shape());
  Assume(spans.length() > 0);
  Dims axes;
  for (int axis = 0; axis < spans.shape.size(); ++axis) {
    if (spans.starts[axis] == 1) axes.push_back(axis);
  }
  const Tensor mask = subject(c);
  for (const Tie tie : {Tie::kFirst, Tie::kLast}) {
    const Tensor found =
        subject.Assisted({Op::kArgmax, ReduceAttrs{.axes = axes, .tie = tie}, {mask}});
    subject.ExpectSame("the offset", Normalised(c.x(), {spans.length()}), "the argmax of its mask",
                       found.Reshaped(c.x().shape()));
  }
}

}  // namespace

std::vector<Law> OffsetsLaws() {
  return {
      {"round-trip", "offsets convert to the other form and back",
       OpsOf(Family::kOffsets) - Ops{Op::kOneHot}, RoundTrip, true},
      {"one-hot", "argmax(one_hot(offsets)) == offsets, for either tie", {Op::kOneHot}, OneHot},
  };
}

}  // namespace tiebreak
