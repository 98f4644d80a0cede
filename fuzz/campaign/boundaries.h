// Recipes for a target's declared shapes, and for the ends of its declared lengths and rows.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "fuzz/campaign/plan.h"

namespace tiebreak {

// Whether a run is to try it. A declared shape may pass the default limit on elements.
bool WithinReach(const Boundary& boundary, const Abilities& abilities, int64_t max_elements);

class Boundaries {
 public:
  Boundaries(const Scope& scope, const Plan& plan);

  int64_t size() const { return std::ssize(places_); }
  // Each comes once in every `size()` steps, in another type each time round.
  Recipe Step(int64_t step) const;

 private:
  const Scope& scope_;
  uint64_t seed_;
  std::vector<std::pair<Op, size_t>> places_;  // In the operator's Limits::boundaries.
};

}  // namespace tiebreak
