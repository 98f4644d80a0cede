// A check in forks that ends at the first call which stalls.
#pragma once

#include "library/attempt.h"

namespace tiebreak {

struct Stall {
  size_t part;
  size_t member;
  Case call;
};

// Nothing, if a call took longer than a small one's `seconds` allow. That call is then in `stall`,
// unless its process could not write it down.
std::optional<Attempted> InForksUntilStall(const Request& request, double seconds,
                                           std::optional<Stall>& stall);

}  // namespace tiebreak
