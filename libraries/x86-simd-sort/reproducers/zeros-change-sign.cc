// Compile with -march=haswell.
#include <x86simdsort-static-incl.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

int main() {
  float x[9] = {0, 0, 0, 0, 0, 0, 0, 0, -0.0F};
  x86simdsortStatic::qsort(x, 9);
  const long negative = std::count_if(x, x + 9, [](float each) { return std::signbit(each); });
  std::printf("expected 1 negative zero\nactual %ld negative zeros\n", negative);
  return negative == 1 ? 0 : 1;
}
