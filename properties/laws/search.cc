// Laws of searchsorted.
#include "reference/semantics/search.h"

#include "properties/laws/families.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

void BracketsValue(Subject& subject, const Case& c) {
  const Tensor& values = c.inputs[1];
  const Tensor indices = subject(c);
  Require(indices.shape() == values.shape(), "the result has shape ", indices.shape());
  for (int64_t i = 0; i < values.size(); ++i) {
    const Tensor table = RowOf(c.x(), c.x().rank() - 1, i / values.shape().back());
    if (!Brackets(table, indices.Flat(i).ToInt(), values.Flat(i), c.attrs.As<SearchAttrs>().side,
                  Order::OfSorting(Direction::kMin)))
      Throw<LawBroken>(values.Flat(i), " does not belong at index ", indices.Flat(i));
  }
}

}  // namespace

std::vector<Law> SearchLaws() {
  return {{"brackets", "each value lies between the entries beside its index",
           OpsOf(Family::kSearch), BracketsValue}};
}

}  // namespace tiebreak
