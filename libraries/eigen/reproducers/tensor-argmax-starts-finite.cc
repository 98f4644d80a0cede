#include <cmath>
#include <iostream>
#include <limits>
#include <unsupported/Eigen/CXX11/Tensor>

int main() {
  Eigen::Tensor<float, 1> x(2);
  x.setValues({-INFINITY, std::numeric_limits<float>::lowest()});
  const Eigen::Tensor<Eigen::Index, 0> at = x.argmax();
  std::cout << "expected 1\nactual " << at() << "\n";
  return at() == 1 ? 0 : 1;
}
