// Draws workloads of about a given cost: the shapes of models, their neighbours, and any others.
#pragma once

#include "fuzz/plan/size_range.h"

namespace tiebreak {

// It is modelled to take more than `above` seconds and no more than `most`, if the operator has
// such a workload.
Pins DrawWorkload(Draw& draw, const SizeRange& range, double above, double most);

}  // namespace tiebreak
