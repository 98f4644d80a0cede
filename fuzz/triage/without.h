// A call with one unusual thing taken away, at about the same size.
#pragma once

#include <optional>

#include "reference/judge/traits.h"

namespace tiebreak {

// Changes as little else as it can. Nothing, for a trait that cannot be taken away, such as a rank
// or a tie. `c` must be well-formed.
std::optional<Case> Without(Case c, Trait trait);

// With every NaN in its data as the first one, made quiet. That one's sign and payload stay.
Case WithOneQuietNaN(Case c);

}  // namespace tiebreak
