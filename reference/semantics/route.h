// What the semantics, judge and generator of grouped_top_k have in common.
#pragma once

#include <cstdint>

namespace tiebreak {

// The judge compares the experts in pairs.
inline constexpr int64_t kMostExperts = 8192;

}  // namespace tiebreak
