// The kernels under test.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

inline int my_iamax(const float* x, int n) {
  int best = 0;
  for (int i = 1; i < n; ++i) {
    if (std::abs(x[i]) > std::abs(x[best])) best = i;
  }
  return best;
}

inline void my_embedding(const float* table, int64_t pitch, int64_t width, const int32_t* ids,
                         int64_t count, float* out) {
  for (int64_t i = 0; i < count; ++i) std::copy_n(table + ids[i] * pitch, width, out + i * width);
}
