// Rows of one value with two others planted: the plainest form of each way to get a reduction
// wrong.
#pragma once

#include <array>
#include <cstdint>

#include "fuzz/generate/recipe.h"

namespace tiebreak::generate {

inline constexpr int kRowPatternCount = 8;

struct RowPattern {
  Scalar rest;
  Scalar early;
  Scalar late;
};

// A late winner, a tie, NaN, the identity, signed zeros, denormals and the ends of the type.
std::array<RowPattern, kRowPatternCount> RowPatterns(DType dtype, Direction direction);

// One long row, with an answer that needs no pass of the reference. `length` is at least 4.
Decoded PatternRow(Op op, DType dtype, int64_t length, int pattern);

}  // namespace tiebreak::generate
