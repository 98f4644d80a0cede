// The cases near a finding's. One that passed when the finding was accepted, and fails now, shows a
// new fault, however much it looks like the known one.
#pragma once

#include <vector>

#include "core/case.h"

namespace tiebreak {

// The same list every time: other values, types and layouts, then other lengths with each of a few
// sets of values. Empty for a malformed or very large case.
std::vector<Case> NearbyCases(const Case& c);

}  // namespace tiebreak
