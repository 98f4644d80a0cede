// Which of two values wins.
#pragma once

#include <cstdint>

#include "core/attrs/values.h"
#include "core/scalar.h"
#include "core/tensor.h"

namespace tiebreak {

// A denormal as the zero of its sign; anything else unchanged.
inline Scalar Flushed(Scalar value) {
  return value.IsDenormal() ? Scalar{value.dtype, value.bits & SignBit(value.dtype)} : value;
}

// The defaults are `strict`. The judge varies them to find what other profiles allow.
struct Order {
  Direction direction = Direction::kMax;
  bool nan_wins = true;  // Otherwise NaN loses to every number. NaNs always tie with each other.
  bool zeros_tie = true;
  bool flush_denormals = false;
  bool nan_by_sign = false;  // Instead, a NaN lies beyond the infinity of its own sign.

  // That of sorting, in which NaN is the greatest value whichever end is wanted.
  static Order OfSorting(Direction direction) { return {direction, direction == Direction::kMax}; }

  [[gnu::always_inline]] bool Beats(Scalar a, Scalar b) const {
    if (a.IsNaN() || b.IsNaN()) return NaNRank(a) > NaNRank(b);
    return direction == Direction::kMax ? Below(b, a) : Below(a, b);
  }
  // A quick test that implies Beats, and settles most pairs.
  [[gnu::always_inline]] bool PlainlyBeats(Scalar a, Scalar b) const {
    return !flush_denormals && (direction == Direction::kMax ? Less(b, a) : Less(a, b));
  }
  bool Tied(Scalar a, Scalar b) const { return a == b || (!Beats(a, b) && !Beats(b, a)); }
  // The place of `value` in the order, in as many bits as its type has. The lower of two ranks
  // beats the other, and equal ones tie.
  [[gnu::always_inline]] uint64_t Rank(Scalar value) const {
    const uint64_t all = AllBits(value.dtype);
    const uint64_t sign = SignBit(value.dtype);
    if (value.IsNaN()) return NaNRank(value) > 0 ? 0 : all;
    if (flush_denormals) value = Flushed(value);
    if (zeros_tie && value.IsZero()) value.bits = 0;
    uint64_t rising = IsSigned(value.dtype) ? value.bits ^ sign : value.bits;
    if (IsFloat(value.dtype)) rising ^= value.HasSignBit() ? all : sign;
    return direction == Direction::kMin ? rising : all - rising;
  }

 private:
  // 1 for a NaN that beats every number, -1 for one that loses to them, and 0 for a number.
  int NaNRank(Scalar value) const {
    if (!value.IsNaN()) return 0;
    return (nan_by_sign ? value.HasSignBit() == (direction == Direction::kMin) : nan_wins) ? 1 : -1;
  }
  [[gnu::always_inline]] bool Below(Scalar a, Scalar b) const {
    if (flush_denormals) {
      a = Flushed(a);
      b = Flushed(b);
    }
    if (!zeros_tie && a.IsZero() && b.IsZero()) return a.HasSignBit() && !b.HasSignBit();
    return Less(a, b);
  }
};

// The row-major position of the winner among `values`, which must not be empty.
int64_t Winner(const Tensor& values, const Order& order, Tie tie);

}  // namespace tiebreak
