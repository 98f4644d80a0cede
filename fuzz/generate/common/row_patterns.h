// Rows of one value with two others planted: the plainest form of each way to get a reduction
// wrong.
#pragma once

#include <array>
#include <cstdint>

#include "core/attrs/values.h"
#include "core/scalar.h"

namespace tiebreak::generate {

inline constexpr int kRowPatternCount = 8;

struct RowPattern {
  Scalar rest;
  Scalar early;
  Scalar late;
};

// A late winner, a tie, NaN, the identity, signed zeros, denormals and the ends of the type.
std::array<RowPattern, kRowPatternCount> RowPatterns(DType dtype, Direction direction);

}  // namespace tiebreak::generate
