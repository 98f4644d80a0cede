// Laws of offset conversion, gather and scatter.
#include "properties/laws/laws.h"
#include "reference/judge/judge.h"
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
  const Dims& shape = *c.attrs.shape;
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
  const Subspans spans = Subspans::MarkedBy(*c.attrs.shape, c.x().shape());
  Assume(spans.length() > 0);
  Dims axes;
  for (int axis = 0; axis < spans.shape.size(); ++axis) {
    if (spans.starts[axis] == 1) axes.push_back(axis);
  }
  const Tensor mask = subject(c);
  for (const Tie tie : {Tie::kFirst, Tie::kLast}) {
    const Tensor found = subject.Assisted({Op::kArgmax, {.axes = axes, .tie = tie}, {mask}});
    subject.ExpectSame("the offset", Normalised(c.x(), {spans.length()}), "the argmax of its mask",
                       found.Reshaped(c.x().shape()));
  }
}

// Each gather, and flip, spelt as gather_nd with one whole index tuple for each result element.
void WholeTuples(Subject& subject, const Case& c) {
  const Tensor answer = subject(c);
  const Tensor& x = c.x();
  // Gathering from a tensor of its own offsets tells where each element should come from.
  Case tracing = c;
  tracing.inputs[0] = Tensor::Uninitialized(DType::kI64, x.shape());
  for (int64_t i = 0; i < x.size(); ++i)
    tracing.inputs[0].SetFlat(i, Scalar::FromInt(DType::kI64, i));
  const Tensor sources = subject.Assisted(tracing).Reshaped({answer.size()});
  const Tensor tuples = subject.Assisted({Op::kUnravel, {.shape = x.shape()}, {sources}});
  subject.ExpectSame("the answer", answer, "gather_nd from the same places",
                     subject.Assisted({Op::kGatherNd, {}, {x, tuples}}).Reshaped(answer.shape()));
}

void FlipTwice(Subject& subject, const Case& c) {
  subject.ExpectSame("x", c.x(), "x flipped twice", subject({c.op, c.attrs, {subject(c)}}));
}

void ScatterGather(Subject& subject, const Case& c) {
  Case scatter = c;
  scatter.attrs.reduction = Reduction::kNone;
  Assume(!Judge(scatter, StrictProfile()).touched().Has(Rule::kDuplicates));
  const Op gather = c.op == Op::kScatterNd ? Op::kGatherNd : Op::kGatherElements;
  subject.ExpectSame(
      "the update", c.inputs[2], "what is gathered back",
      subject.Assisted({gather, {.axis = c.attrs.axis}, {subject(scatter), c.inputs[1]}}));
}

void ScatterInParts(Subject& subject, const Case& c) {
  const bool slices = c.op == Op::kScatterNd;
  Assume(!slices || c.inputs[1].rank() > 1);
  const int axis = slices ? 0 : NormalAxis(c.attrs.axis, c.x().rank());
  const int64_t count = c.inputs[1].shape()[axis];
  Assume(count > 1);
  const auto part = [&](const Tensor& x, int64_t first, int64_t extent) {
    Case step{c.op, c.attrs, {x}};
    for (const Tensor& operand : {c.inputs[1], c.inputs[2]}) {
      step.inputs.push_back(operand.Slice(Dims::Filled(operand.rank(), 0).With(axis, first),
                                          operand.shape().With(axis, extent)));
    }
    return subject(step);
  };
  const Tensor whole = subject(c);
  subject.ExpectSame("the answer", whole, "the answer in two steps",
                     part(part(c.x(), 0, count / 2), count / 2, count - count / 2));
}

}  // namespace

std::vector<Law> IndexLaws() {
  const Ops scatters = OpsOf(Family::kScatter);
  return {
      {"round-trip", "offsets convert to the other form and back",
       OpsOf(Family::kOffsets) - Ops{Op::kOneHot}, RoundTrip},
      {"one-hot", "argmax(one_hot(offsets)) == offsets, for either tie", {Op::kOneHot}, OneHot},
      {"whole-tuples", "a gather takes values from where it takes offsets", OpsOf(Family::kGather),
       WholeTuples},
      {"flip-twice", "flip(flip(x)) == x", {Op::kFlip}, FlipTwice},
      {"scatter-gather", "on unique indices, gather reads back what scatter wrote", scatters,
       ScatterGather},
      {"scatter-in-parts", "updates may be applied in two steps", scatters, ScatterInParts},
  };
}

}  // namespace tiebreak
