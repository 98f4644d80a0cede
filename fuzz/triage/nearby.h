// Fixed lists of cases to go with a known finding. One that passed when the finding was accepted,
// and fails now, shows a new fault, however much it looks like the known one.
#pragma once

#include <vector>

#include "fuzz/generate/decode.h"

namespace tiebreak {

// The same list every time: other values, types and layouts, then other lengths with each of a few
// sets of values. Empty for a malformed or very large case.
std::vector<Case> NearbyCases(const Case& c);

// Small cases from all over what the target takes of `op`; the same list every time.
std::vector<Case> SampleCases(Op op, const Abilities& abilities, const Profile& profile);

}  // namespace tiebreak
