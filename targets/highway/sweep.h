// What a sweep is told, as far as that is the same on every instruction set. sweep-inl.h runs it.
#pragma once

#include <hwy/base.h>

#include <algorithm>
#include <cstdint>

namespace tiebreak::highway {

inline constexpr int64_t kStateBytes = 8192;
// A sweep reads out of order, which hardware follows poorly from memory. More than this is taken to
// come from there, and is prefetched.
inline constexpr int64_t kCachedBytes = 8 << 20;

// The steps that lanes of `size` bytes can number. A longer search takes several rounds of them.
constexpr int64_t MostSteps(int64_t size) {
  return (int64_t{1} << std::min<int64_t>(8 * size, 32)) - 4;
}

// The vectors of a sweep. Each is stored whole and in order, so it may spill into the next.
struct Streams {
  static constexpr int64_t kMost = 256;

  void Add(int64_t offset, int64_t lane) {
    from[count] = offset;
    to[count++] = static_cast<int32_t>(lane);
  }
  void RepeatLast() {
    std::fill_n(from + count, 3, from[count - 1]);
    std::fill_n(to + count, 3, to[count - 1]);
  }

  int64_t count = 0;
  int64_t used = 0;         // The lanes of each that must be loaded.
  int64_t from[kMost + 3];  // In the data. The last repeats to make up a four.
  int32_t to[kMost + 3];    // In the state.
};

// Each step prefetches four vectors, at an offset that moves on with the steps and with the fours.
struct Prefetches {
  // For `count` dense elements that a sweep is to take later. Memory serves them best in order.
  static Prefetches InOrder(int64_t offset, int64_t count, int64_t streams, int64_t steps) {
    const int64_t per_four = hwy::DivCeil(4 * count, streams);
    return {offset, hwy::DivCeil(per_four, steps), per_four};
  }

  int64_t offset = 0;
  int64_t per_step = 0;  // For no prefetch.
  int64_t per_four = 0;
};

}  // namespace tiebreak::highway
