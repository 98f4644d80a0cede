#define HWY_DISABLE_VQSORT  // As on scalar targets and on SVE.
#include <hwy/contrib/sort/vqsort-inl.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>

int main() {
  int32_t keys[3] = {3, 1, 2};
  std::puts("expected a return at once; an alarm ends the program after 2 s");
  std::fflush(stdout);
  alarm(2);
  const volatile size_t k = 0;
  hwy::HWY_NAMESPACE::VQPartialSortStatic(keys, 3, k, hwy::SortAscending());
  std::printf("actual returned, with %d first\n", keys[0]);
}
