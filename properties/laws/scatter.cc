// Laws of the scatters.
#include "properties/laws/families.h"
#include "reference/judge/judge.h"

namespace tiebreak {
namespace {

void ScatterGather(Subject& subject, const Case& c) {
  Case scatter = c;
  scatter.attrs.As<ScatterAttrs>().reduction = Reduction::kNone;
  Assume(!Judge(scatter, StrictProfile()).touched().Has(Rule::kDuplicates));
  const Op gather = c.op == Op::kScatterNd ? Op::kGatherNd : Op::kGatherElements;
  subject.ExpectSame("the update", c.inputs[2], "what is gathered back",
                     subject.Assisted({gather,
                                       GatherAttrs{.axis = c.attrs.As<ScatterAttrs>().axis},
                                       {subject(scatter), c.inputs[1]}}));
}

void ScatterInParts(Subject& subject, const Case& c) {
  const bool slices = c.op == Op::kScatterNd;
  Assume(!slices || c.inputs[1].rank() > 1);
  const int axis = slices ? 0 : NormalAxis(c.attrs.As<ScatterAttrs>().axis, c.x().rank());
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

std::vector<Law> ScatterLaws() {
  const Ops scatters = OpsOf(Family::kScatter);
  return {
      {"scatter-gather", "on unique indices, gather reads back what scatter wrote", scatters,
       ScatterGather},
      {"scatter-in-parts", "updates may be applied in two steps", scatters, ScatterInParts},
  };
}

}  // namespace tiebreak
