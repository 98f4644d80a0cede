// Compile for x86-64 with no -march flag.
#include <Eigen/Core>
#include <cstdint>
#include <iostream>

int main() {
  Eigen::VectorX<int64_t> x(2);
  x << 1, 3'000'000'000;
  Eigen::Index at = -1;
  const int64_t greatest = x.maxCoeff(&at);
  std::cout << "expected 3000000000 at 1\nactual " << greatest << " at " << at << "\n";
  return at == 1 ? 0 : 1;
}
