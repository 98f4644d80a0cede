// Compile with -march=icelake-client.
#include <x86simdsort-static-incl.h>

#include <algorithm>
#include <cstdio>
#include <vector>

int main() {
  std::vector<_Float16> x(1024, -2);
  x[100] = -1;
  x86simdsortStatic::qsort(x.data(), x.size());
  const long at = std::find(x.begin(), x.end(), static_cast<_Float16>(-1)) - x.begin();
  std::printf("expected -1 at 1023\nactual -1 at %ld, %s\n", at,
              std::is_sorted(x.begin(), x.end()) ? "sorted" : "not sorted");
  return at == 1023 ? 0 : 1;
}
