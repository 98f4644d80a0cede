#include <volk/volk.h>

#include <cstdio>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

int main() {
  alignas(16) short x[8] = {-8, -7, -6, -5, -4, -3, -2, -1};
  short expected = 0;
  short actual = 0;
  volk_16i_max_star_16i_manual(&expected, x, 8, "generic");
  volk_16i_max_star_16i_manual(&actual, x, 8, "a_ssse3");
  std::printf("expected %d\nactual %d\n", expected, actual);
  return actual == expected ? 0 : 1;
}
