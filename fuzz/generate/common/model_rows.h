// The data of a workload. Each row has winners of its own, in places of its own, so that a row
// which is swapped, repeated or skipped shows.
#pragma once

#include "fuzz/generate/common/context.h"

namespace tiebreak::generate {

// A [count, length] matrix, in whose rows the best `k` are sought. Outside a workload, these are
// the rows of DrawRows if there is no `k`, and else of DrawContestedRows.
Tensor DrawData(Context& in, int64_t count, int64_t length, Direction direction,
                std::optional<int64_t> k = {});

}  // namespace tiebreak::generate
