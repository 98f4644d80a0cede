// Compile with -march=haswell.
#include <x86simdsort-static-incl.h>

#include <cmath>
#include <cstdint>
#include <cstdio>

int main() {
  float keys[4] = {7, NAN, NAN, 8};  // Only the two in the middle are sorted.
  uint32_t values[4] = {0, 1, 2, 3};
  x86simdsortStatic::keyvalue_qsort(keys + 1, values + 1, 2, true, true);
  std::printf("expected 7 nan nan 8\nactual %g %g %g %g\n", keys[0], keys[1], keys[2], keys[3]);
  return keys[0] == 7 && keys[3] == 8 ? 0 : 1;
}
