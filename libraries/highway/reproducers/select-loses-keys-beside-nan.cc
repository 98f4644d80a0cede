#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

int main() {
  std::vector<float> keys(100000);
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = i % 10 == 0 ? NAN : i * 7919 % 100003;
  hwy::VQSelect(keys.data(), keys.size(), 1, hwy::SortAscending());
  const bool gained = std::any_of(keys.begin(), keys.end(), [](float x) { return std::isinf(x); });
  std::printf("expected no infinity, as the input has none\n");
  std::printf("actual %s\n", gained ? "some keys are now infinite" : "none");
  return gained ? 1 : 0;
}
