// Turns the sizes of a workload into shapes.
#pragma once

#include "fuzz/generate/common/context.h"

namespace tiebreak::generate {

// The rank that a model would give the data, or now and then one with an axis more or fewer.
int DrawWorkloadRank(Context& in);
// The axis to work along in data of this rank.
int WorkloadAxis(const Context& in, int rank);
// The shape of the data, within the domain. `rank` is 1 or more.
Dims WorkloadShape(Context& in, int rank, int axis);
// The nearest shape whose length on `axis`, and whose rows, the domain allows.
Dims WithinExtents(const Context& in, Dims shape, int axis);
// A shape for the indices, each of which stands for `each` elements.
Dims WorkloadIndexShape(Context& in, int rank, int64_t each);

}  // namespace tiebreak::generate
