// Short ways to write tensors in tests.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <limits>
#include <string>

#include "core/case.h"

namespace tiebreak {

using Catch::Matchers::ContainsSubstring;

inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInf = std::numeric_limits<double>::infinity();

inline Tensor F32(const Dims& shape, std::initializer_list<double> values) {
  return Tensor::Of(DType::kF32, shape, values);
}
inline Tensor F32(std::initializer_list<double> row) { return F32({std::ssize(row)}, row); }
inline Tensor I64(const Dims& shape, std::initializer_list<double> values) {
  return Tensor::Of(DType::kI64, shape, values);
}
inline Tensor I64(std::initializer_list<double> row) { return I64({std::ssize(row)}, row); }

// Such as "i64 [2] = 1, 0". It keeps every bit, so tests compare these.
inline std::string Show(const Tensor& tensor) {
  return Cat(tensor.dtype(), " ", tensor.shape(), " = ", Join(tensor));
}

}  // namespace tiebreak
