// Laws of flip and the gathers.
#include "properties/laws/families.h"

namespace tiebreak {
namespace {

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
  const Tensor tuples =
      subject.Assisted({Op::kUnravel, OffsetsAttrs{.shape = x.shape()}, {sources}});
  subject.ExpectSame("the answer", answer, "gather_nd from the same places",
                     subject.Assisted({Op::kGatherNd, {}, {x, tuples}}).Reshaped(answer.shape()));
}

void FlipTwice(Subject& subject, const Case& c) {
  subject.ExpectSame("x", c.x(), "x flipped twice", subject({c.op, c.attrs, {subject(c)}}));
}

}  // namespace

std::vector<Law> GatherLaws() {
  return {
      {"whole-tuples", "a gather takes values from where it takes offsets", OpsOf(Family::kGather),
       WholeTuples},
      {"flip-twice", "flip(flip(x)) == x", {Op::kFlip}, FlipTwice},
  };
}

}  // namespace tiebreak
