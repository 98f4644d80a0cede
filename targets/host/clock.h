#pragma once

#include <chrono>

namespace tiebreak {

// In seconds, on a clock that all processes share.
inline double Now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace tiebreak
