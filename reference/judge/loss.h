// The error bound of the losses.
#pragma once

#include "reference/semantics/loss.h"

namespace tiebreak {

// How far one element of a loss may be from its exact value.
long double LossTolerance(const Case& c, int64_t position, const Approximation& exact,
                          const Rules& rules);

}  // namespace tiebreak
