#include <tiebreak/kernels.h>

#include <iostream>
#include <vector>

int main() {
  const std::vector<float> logits{1, 5, 2, 10, 3, 3};
  const std::vector<int64_t> shape{3, 2};
  const std::vector<int64_t> axes{-1};
  std::vector<int64_t> classes(3);
  tiebreak::kernels::Argmax({tiebreak::kernels::Type::kF32, logits.data(), shape}, axes, classes);
  for (const int64_t best : classes) std::cout << best << '\n';
}
