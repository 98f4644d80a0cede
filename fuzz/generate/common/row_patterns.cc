#include "fuzz/generate/common/row_patterns.h"

#include "fuzz/generate/common/scalars.h"

namespace tiebreak::generate {

std::array<RowPattern, kRowPatternCount> RowPatterns(DType dtype, Direction direction) {
  const bool max = direction == Direction::kMax;
  const int64_t up = max ? 1 : -1;
  const Scalar loser = Scalar::FromInt(dtype, max ? 0 : 1);
  const Scalar winner = Scalar::FromInt(dtype, max ? 1 : 0);
  const Scalar worst = max ? Scalar::Lowest(dtype) : Scalar::Highest(dtype);
  const Scalar best = max ? Scalar::Highest(dtype) : Scalar::Lowest(dtype);
  const RowPattern last{loser, loser, winner};
  const RowPattern tie{loser, winner, winner};
  const RowPattern identity{worst, worst, worst};
  const RowPattern barely{worst, worst, Neighbour(worst, up)};
  if (!IsFloat(dtype)) {
    const Scalar second = Neighbour(best, -up);
    return {last,
            tie,
            {worst, loser, best},
            identity,
            barely,
            {loser, second, best},
            {loser, best, best},
            {loser, winner, loser}};
  }
  const Scalar nan = Scalar::QuietNaN(dtype);
  const Scalar negative_nan{dtype, nan.bits | SignBit(dtype)};
  const Scalar zero{dtype, 0};
  const Scalar worse_zero{dtype, max ? SignBit(dtype) : 0};
  const Scalar better_zero = Neighbour(worse_zero, up);
  const Scalar denormal = Neighbour(better_zero, up);
  return {last,
          tie,
          {loser, winner, nan},
          identity,
          barely,
          {loser, negative_nan, nan},
          {Scalar::FromInt(dtype, -up), worse_zero, better_zero},
          {zero, zero, denormal}};
}

}  // namespace tiebreak::generate
