// Threads that can share a reduction.
#pragma once

#include <cstdint>
#include <functional>

namespace tiebreak::highway {

struct ThreadPool {
  int64_t most_parts = 1;
  int64_t least_part_bytes = 1 << 20;  // Less takes no longer to search than a thread to wake.
  // Calls `task` once for each number below `count`, and returns when all are done.
  std::function<void(int64_t count, const std::function<void(int64_t)>& task)> run;
};

// On Highway's thread pool. `threads` counts the caller's. One call may use a pool at a time.
ThreadPool MakeThreadPool(int threads);

}  // namespace tiebreak::highway
