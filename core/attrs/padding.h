// The default of the attribute `padding`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace tiebreak {

// Before and after an axis that is not empty: enough for ceil(extent / stride) windows, each of
// which spans `reach` cells.
inline std::pair<int64_t, int64_t> AutomaticPadding(int64_t extent, int64_t stride, int64_t reach) {
  const int64_t last_start = (extent - 1) / stride * stride;
  const int64_t total = std::max<int64_t>(last_start + reach - extent, 0);
  return {total / 2, total - total / 2};
}

}  // namespace tiebreak
