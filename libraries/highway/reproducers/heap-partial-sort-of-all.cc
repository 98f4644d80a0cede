#define HWY_DISABLE_VQSORT  // As on scalar targets and on SVE.
#include <hwy/contrib/sort/vqsort-inl.h>

#include <cstdint>
#include <cstdio>

int main() {
  int32_t keys[4] = {3, 1, 2, -99};  // The last lies outside the range that is sorted.
  hwy::HWY_NAMESPACE::VQPartialSortStatic(keys, 3, 3, hwy::SortAscending());
  std::printf("expected 1 2 3 -99\n");
  std::printf("actual %d %d %d %d\n", keys[0], keys[1], keys[2], keys[3]);
  return keys[0] == 1 && keys[3] == -99 ? 0 : 1;
}
