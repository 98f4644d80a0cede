#include "fuzz/generate/common/generator.h"

#include <algorithm>

#include "fuzz/generate/families.h"

namespace tiebreak {
namespace {

int64_t Greatest(const Tensor& indices) {
  int64_t greatest = 0;
  for (const Scalar index : indices) greatest = std::max(greatest, index.ToInt());
  return greatest;
}

}  // namespace

Sizes Generator::Measure(const Case& c) const {
  const Structure structure = StructureOf(c);
  const Dims& shape = structure.shape;
  const Dims axes = structure.addressing ? structure.addressing->axes : *WorkedAxes(c);
  // An extent of 1 may be marked as worked along without being meant.
  int64_t first = axes.empty() ? shape.size() : std::ranges::max(axes);
  for (const int64_t axis : axes) first = shape[axis] > 1 ? std::min(first, axis) : first;
  Sizes sizes;
  for (int axis = 0; axis < shape.size(); ++axis)
    (axes.Has(axis) ? sizes.length : axis < first ? sizes.outer : sizes.inner) *= shape[axis];
  if (const auto* const k = c.attrs.Find<int64_t>(Attr::kK); k != nullptr && *k >= 0)
    sizes.count = *k;
  if (tiebreak::UsageOf(c.op).counted != Counted::kIndices) return sizes;
  for (const Link& link : structure.links)
    sizes.count *= link.data_axis == Link::kNone ? structure.ExtentOf(c, link) : 1;
  return sizes;
}

int64_t Generator::Farthest(const Case& c, const Tensors& answer) const {
  if (HasIndices(c.op) && !ConvertsIndices(c.op)) return Greatest(answer.back());
  const std::optional<Addressing> addressing = StructureOf(c).addressing;
  return addressing && !addressing->tuples ? Greatest(c.inputs[addressing->operand])
                                           : Measure(c).length - 1;
}

}  // namespace tiebreak
