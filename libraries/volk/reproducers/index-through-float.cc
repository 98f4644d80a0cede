#include <volk/volk.h>

#include <cstdint>
#include <cstdio>
#include <vector>

int main() {
  const uint32_t expected = (1 << 24) + 1;
  std::vector<float> x(expected + 1, 0);
  x[expected] = 1;
  uint32_t actual = 0;
  volk_32f_index_max_32u(&actual, x.data(), x.size());
  std::printf("expected %u\nactual %u\n", expected, actual);
  return actual == expected ? 0 : 1;
}
