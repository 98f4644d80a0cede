// The `strict` order as a comparison of signed integers.
//
// Every element maps to a key of its own width, and the greater key wins: all NaNs share the
// greatest key, both zeros share 0, and looking for a minimum turns the order over. Neither the
// instruction set nor a flush-to-zero mode can change how keys compare.
#pragma once

#include <cstdint>

#include "core/attrs/values.h"
#include "core/scalar.h"

namespace tiebreak::highway {

struct KeyRule {
  KeyRule(DType dtype, Direction direction) : infinity(IsFloat(dtype) ? InfinityBits(dtype) : 0) {
    if (!IsFloat(dtype) && !IsSigned(dtype)) flip = SignBit(dtype);
    if (direction == Direction::kMin) flip ^= IsFloat(dtype) ? SignBit(dtype) : AllBits(dtype);
  }

  // Ordered as the vector keys are, though not equal to them.
  int64_t KeyOf(Scalar value) const {
    const uint64_t sign = SignBit(value.dtype);
    if (infinity == 0) return static_cast<int64_t>((value.bits ^ flip ^ sign) - sign);
    const auto magnitude = static_cast<int64_t>(value.bits & ~sign);
    if (magnitude > static_cast<int64_t>(infinity)) return INT64_MAX;
    return ((value.bits ^ flip) & sign) != 0 ? -magnitude : magnitude;
  }

  uint64_t flip = 0;  // XORed into an element first.
  uint64_t infinity;  // 0 for integers.
};

}  // namespace tiebreak::highway
