#include "fuzz/campaign/boundaries.h"

#include <algorithm>

namespace tiebreak {

bool WithinReach(const Boundary& boundary, const Abilities& abilities, int64_t max_elements) {
  if (boundary.elements() > abilities.max_elements) return false;
  return boundary.elements() <= max_elements ||
         (boundary.shape && max_elements >= kDefaultMaxElements);
}

Boundaries::Boundaries(const Scope& scope, const Plan& plan) : scope_(scope), seed_(plan.seed) {
  for (const Op op : scope.ops) {
    const std::vector<Boundary>& boundaries = scope.abilities[op].limits.boundaries;
    for (size_t i = 0; i < boundaries.size(); ++i) {
      if (WithinReach(boundaries[i], scope.abilities, plan.max_elements))
        places_.emplace_back(op, i);
    }
  }
}

Recipe Boundaries::Step(int64_t step) const {
  const auto [op, place] = places_[step % size()];
  const Boundary& boundary = scope_.abilities[op].limits.boundaries[place];
  Recipe recipe = Recipe::Random(op, Draw(Hash(seed_, place, step)));
  recipe.boundary = place;
  recipe.length = std::max<int64_t>(boundary.elements(), 1);
  recipe.dtype = ValueTypes(scope_.abilities, op).Nth(step / size() + step % size());
  return recipe;
}

}  // namespace tiebreak
