// The kernel under test: insertion into a short sorted list.
#include <cstddef>
#include <cstdint>

void my_top_k(const float* x, size_t n, size_t k, float* values, uint32_t* indices) {
  for (size_t i = 0; i < n; ++i) {
    size_t place = i < k ? i : k;
    for (; place > 0 && x[i] > values[place - 1]; --place) {
      if (place == k) continue;
      values[place] = values[place - 1];
      indices[place] = indices[place - 1];
    }
    if (place == k) continue;
    values[place] = x[i];
    indices[place] = static_cast<uint32_t>(i);
  }
}
