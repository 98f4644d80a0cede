// The kernels under test.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

inline size_t argmax_plain(const int* x, size_t n) { return std::max_element(x, x + n) - x; }

// Loads four elements at a time, and so up to three past the end.
inline size_t argmax_blocks(const int* x, size_t n) {
  size_t best = 0;
  for (size_t start = 0; start < n; start += 4) {
    std::array<int, 4> block{};
    std::memcpy(block.data(), x + start, sizeof block);
    for (size_t lane = 0; lane < 4 && start + lane < n; ++lane) {
      if (block[lane] > x[best]) best = start + lane;
    }
  }
  return best;
}

inline void my_partial_sort(int* x, size_t n, size_t k) { std::partial_sort(x, x + k, x + n); }
