// Laws of the scatters.
#include "properties/laws/families.h"
#include "reference/judge/judge.h"

namespace tiebreak {
namespace {

void ScatterGather(Subject& subject, const Case& c) {
  Case scatter = c;
  scatter.attrs.As<ScatterAttrs>().reduction = Reduction::kNone;
  Assume(!Judge(scatter, StrictProfile()).touched().Has(Rule::kDuplicates));
  const Op gather = c.op == Op::kScatterNd ? Op::kGatherNd
                    : c.op == Op::kScatter ? Op::kGather
                                           : Op::kGatherElements;
  subject.ExpectSame("the update", c.inputs[2], "what is gathered back",
                     subject.Assisted({gather,
                                       GatherAttrs{.axis = c.attrs.As<ScatterAttrs>().axis},
                                       {subject(scatter), c.inputs[1]}}));
}

void ScatterInParts(Subject& subject, const Case& c) {
  const bool tuples = c.op == Op::kScatterNd;
  Assume(c.inputs[1].rank() > (tuples ? 1 : 0));
  const int of_updates = tuples ? 0 : NormalAxis(c.attrs.As<ScatterAttrs>().axis, c.x().rank());
  const int of_indices = c.op == Op::kScatterElements ? of_updates : 0;
  const int64_t count = c.inputs[1].shape()[of_indices];
  Assume(count > 1);
  const auto part = [&](const Tensor& x, int64_t first, int64_t extent) {
    Case step{c.op, c.attrs, {x}};
    for (const auto& [operand, axis] :
         {std::pair(c.inputs[1], of_indices), {c.inputs[2], of_updates}}) {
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
