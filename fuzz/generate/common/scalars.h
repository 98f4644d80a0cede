// Single values worth trying.
#pragma once

#include "core/operators.h"
#include "core/scalar.h"
#include "fuzz/generate/common/draw.h"

namespace tiebreak::generate {

// The value `steps` places up or down the order of its type, stopping at the ends. -0 is one
// place below +0, and a NaN stays as it is.
Scalar Neighbour(Scalar value, int64_t steps);

// Mostly the usual one, but of either sign, quiet or signalling, with any payload.
Scalar DrawNaN(Draw& draw, DType dtype);
// A limit, a zero, a denormal, or a number beside one at which a narrower type gives out.
Scalar DrawSpecial(Draw& draw, DType dtype);
// A special value, a small integer or any bits; never NaN.
Scalar DrawNumber(Draw& draw, DType dtype);
// Any value of the type.
Scalar FromBits(DType dtype, uint64_t bits);

}  // namespace tiebreak::generate
