// Chooses which laws to check, so that each gets its turn and few tries are wasted.
#pragma once

#include <vector>

#include "fuzz/campaign/tally.h"

namespace tiebreak {

// The positions in AllLaws() of those to try on a case now, founding laws and then the least
// checked first.
std::vector<int> LawsDue(const Case& c, const Domain& domain, const Tally& tally);

}  // namespace tiebreak
