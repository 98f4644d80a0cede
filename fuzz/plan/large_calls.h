// The sizes that a plan asks for in which several extents are large together, each fitted to a
// domain.
#pragma once

#include <vector>

#include "fuzz/plan/size_range.h"

namespace tiebreak {

// A batch of long rows, and then the same with each other extent that the operator has. They are
// cheap enough to be tried with every other condition.
std::vector<Sizes> Batches(const SizeRange& range);
// Of whole tiles, which leave a kernel no remainder.
std::vector<Sizes> RoundBatches(const SizeRange& range);
// Those of Usage::models, the commonest first.
std::vector<Sizes> Models(const SizeRange& range);
// As large as a run goes, shared in several ways between the extents.
std::vector<Sizes> Largest(const SizeRange& range);

}  // namespace tiebreak
