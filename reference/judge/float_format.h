// The constants of a float type that error bounds are made of.
#pragma once

#include <cmath>

#include "core/scalar.h"

namespace tiebreak {

struct FloatFormat {
  explicit FloatFormat(DType dtype)
      : roundoff(std::ldexp(1.0L, -1 - FractionBits(dtype))),
        least(Scalar{dtype, 1}.ToDouble()),
        least_normal(Scalar{dtype, SmallestNormalBits(dtype)}.ToDouble()),
        greatest(Scalar{dtype, InfinityBits(dtype) - 1}.ToDouble()) {}

  long double roundoff;  // The relative error of one rounding.
  long double least;
  long double least_normal;
  long double greatest;
};

}  // namespace tiebreak
