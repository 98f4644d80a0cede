// Rows of one value with two others planted: the plainest form of each way to get a reduction
// wrong.
#pragma once

#include <array>
#include <cstdint>

#include "fuzz/recipe/recipe.h"

namespace tiebreak::recipe {

inline constexpr int kMotifCount = 8;

struct Motif {
  Scalar rest;
  Scalar early;
  Scalar late;
};

// A late winner, a tie, NaN, the identity, signed zeros, denormals and the ends of the type.
std::array<Motif, kMotifCount> Motifs(DType dtype, Direction direction);

// One long row, with an answer that needs no pass of the reference. `length` is at least 4.
Decoded MotifRow(Op op, DType dtype, int64_t length, int motif);

}  // namespace tiebreak::recipe
