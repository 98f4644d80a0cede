// Values as models have them, for the losers of a row. Each kind is drawn once and then copied, so
// a large case costs no more than writing its bytes.
#pragma once

#include "core/attrs/values.h"
#include "core/tensor.h"
#include "fuzz/generate/common/draw.h"

namespace tiebreak::generate {

enum class Background : uint8_t {
  kNormal,
  kNegative,  // All lose to 0, which is what padding often holds.
  kCoarse,    // Whole numbers, so that ties are common.
  kFarBelow,  // Beside 0, the exponentials of a whole row of these add up to nothing.
  kLow,       // Far below the others ...
  kHigh,      // ... and so far above that exp overflows.
  kTiny,
  kMostlyZero,  // As after a ReLU.
  kNearlyEqual,
};

// `number` on the scale of the type. Towards a minimum, everything is the other way up.
Scalar OnScale(double number, DType dtype, Direction direction);

// Fills a contiguous row. Gives the best value that such a background can have.
Scalar Fill(Draw& draw, const Tensor& row, Background background, Direction direction);

}  // namespace tiebreak::generate
