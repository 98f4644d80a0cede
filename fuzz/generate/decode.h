// Draws a case from a domain. It is a function of the recipe's bytes and the scope alone.
#pragma once

#include <cstdint>
#include <optional>

#include "core/case.h"
#include "fuzz/generate/recipe.h"
#include "reference/profile.h"
#include "targets/target.h"

namespace tiebreak {

// Enough for more than 2^24 rows of two, and for the embedding table of a small language model.
inline constexpr int64_t kDefaultMaxElements = int64_t{9} << 22;

// A target's domains, as far as a run is to test them.
struct Scope {
  Scope(const Abilities& target, const Profile& promises, Ops wanted = Ops::All(),
        int64_t element_limit = kDefaultMaxElements);

  // Whether a run tries a declared shape, which may pass the default limit on elements.
  bool Admits(const Dims& shape) const { return ElementCount(shape) <= largest_shape; }

  Abilities abilities;
  const Profile* profile;
  Ops ops;               // Wanted and supported.
  int64_t max_elements;  // In any one operand or result.
  int64_t largest_shape;
};

struct Decoded {
  Case call;
  std::optional<Case> before;  // The call that it follows up, if the pins ask for that.
};

// `scope.ops` must not be empty. The smallest size that the domain allows, and a declared shape,
// may pass `scope.max_elements`. Throws InputError if the declared attributes fit no call.
Decoded Decode(const Recipe& recipe, const Scope& scope);

// The decoded calls, as a case file has them.
Scenario ScenarioOf(const Recipe& recipe, const Scope& scope);

}  // namespace tiebreak
