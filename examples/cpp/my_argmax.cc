// The kernel under test: the first maximum, or the first NaN.
#include <cmath>
#include <cstddef>

size_t my_argmax(const float* x, size_t count) {
  size_t best = 0;
  for (size_t i = 0; i < count; ++i) {
    if (std::isnan(x[i])) return i;
    if (x[i] > x[best]) best = i;
  }
  return best;
}
