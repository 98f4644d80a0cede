// Index operands.
#pragma once

#include "fuzz/generate/common/context.h"

namespace tiebreak::generate {

// An i64 [lanes, count] matrix of positions in [0, extent). Within a lane they collide at any
// rate from never to always, unless the profile leaves collisions undefined.
Tensor DrawPositions(Context& in, int64_t lanes, int64_t count, int64_t extent);

// Makes an operand of row-major `positions`: gives it a type, spells some from the
// end, and now and then puts one out of range. Position i ranges over extents[i % extents.size()].
Tensor AsIndices(Context& in, const Tensor& positions, const Dims& extents);

// If indices must be unique, `shape` cut down to hold no more of them than there are places.
Dims FittedToPlaces(const Context& in, Dims shape, int64_t places);
// Indices of `shape` into `extent` elements.
Tensor DrawIndices(Context& in, const Dims& shape, int64_t extent);
// Index tuples into `extents`, along a last axis added to `shape`.
Tensor DrawTuples(Context& in, const Dims& shape, const Dims& extents);
// The indices of gather_elements and scatter_elements.
Tensor DrawElementIndices(Context& in, const Dims& x, int axis);

}  // namespace tiebreak::generate
