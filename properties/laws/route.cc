// Laws of grouped_top_k.
#include "properties/laws/families.h"

namespace tiebreak {
namespace {

void RouteGathers(Subject& subject, const Case& c) {
  const Tensors results = subject.AnyResults(c);
  subject.ExpectSame(
      "the value", Given(results[0]), "the score at its index",
      subject.Assisted({Op::kGatherElements, GatherAttrs{.axis = 1}, {c.x(), Given(results[1])}}));
}

void AllGroups(Subject& subject, const Case& c) {
  RouteAttrs attrs = c.attrs.As<RouteAttrs>();
  attrs.groups_kept = attrs.groups;
  attrs.group_score = GroupScore::kMax;
  const Tensors results =
      subject.Results({c.op, attrs, {c.x(), Tensor::Zeros(c.x().dtype(), c.inputs[1].shape())}});
  const SelectAttrs top_k{.k = attrs.k, .index_dtype = attrs.index_dtype};
  subject.ExpectSame("the answer", results, "top-k",
                     subject.AssistedResults({Op::kTopK, top_k, {c.x()}}));
}

}  // namespace

std::vector<Law> RouteLaws() {
  const Ops routes = OpsOf(Family::kRoute);
  return {
      {"route-gathers", "the chosen experts gather their unbiased scores", routes, RouteGathers},
      {"all-groups", "with no bias and every group kept, routing is top-k", routes, AllGroups},
  };
}

}  // namespace tiebreak
