#include "fuzz/generate/common/scalars.h"

#include <algorithm>
#include <cfloat>

namespace tiebreak::generate {
namespace {

// Numbers the values of a type from its lowest upwards.
uint64_t OrdinalOf(Scalar value) {
  if (!IsFloat(value.dtype)) return value.bits ^ Scalar::Lowest(value.dtype).bits;
  const uint64_t infinity = InfinityBits(value.dtype);
  return value.HasSignBit() ? infinity - value.Magnitude() : infinity + 1 + value.bits;
}

Scalar AtOrdinal(DType dtype, uint64_t ordinal) {
  if (!IsFloat(dtype)) return {dtype, ordinal ^ Scalar::Lowest(dtype).bits};
  const uint64_t infinity = InfinityBits(dtype);
  return {dtype,
          ordinal > infinity ? ordinal - infinity - 1 : SignBit(dtype) | (infinity - ordinal)};
}

Scalar SpecialFloat(Draw& draw, DType dtype) {
  const uint64_t sign = draw.OneIn(2) ? SignBit(dtype) : 0;
  enum Special : uint8_t { kZero, kInfinity, kGreatest, kDenormal, kLeastNormal, kNarrowerLimit };
  switch (draw.Weighted<Special>({{kZero, 4},
                                  {kInfinity, 4},
                                  {kGreatest, 2},
                                  {kDenormal, 2},
                                  {kLeastNormal, 1},
                                  {kNarrowerLimit, 3}})) {
    case kZero:
      return {dtype, sign};
    case kInfinity:
      return {dtype, sign | InfinityBits(dtype)};
    case kGreatest:
      return {dtype, sign | (InfinityBits(dtype) - 1)};
    case kDenormal:
      return {dtype, sign | draw.Pick<uint64_t>({1, 1, 2, SmallestNormalBits(dtype) - 1})};
    case kLeastNormal:
      return {dtype, sign | SmallestNormalBits(dtype)};
    case kNarrowerLimit:
      break;
  }
  const auto edge = draw.Pick<double>({1, 1, 2048, 65504, 0x1p24, 0x1p31, 0x1p53, 0x1p63, 1e-8, 1e9,
                                       1e30, FLT_MAX, FLT_MIN, 1e300});
  const Scalar value = Scalar::FromDouble(dtype, sign != 0 ? -edge : edge);
  return Neighbour(value, draw.Between(-1, 1));
}

Scalar SpecialInteger(Draw& draw, DType dtype) {
  enum Special : uint8_t { kLowest, kHighest, kNearZero, kNarrowerLimit };
  switch (
      draw.Weighted<Special>({{kLowest, 3}, {kHighest, 3}, {kNearZero, 2}, {kNarrowerLimit, 4}})) {
    case kLowest:
      return Neighbour(Scalar::Lowest(dtype), draw.OneIn(4) ? 1 : 0);
    case kHighest:
      return Neighbour(Scalar::Highest(dtype), draw.OneIn(4) ? -1 : 0);
    case kNearZero:
      return Scalar::FromInt(dtype, draw.Between(-1, 1));
    case kNarrowerLimit:
      break;
  }
  const int power = std::min(draw.Pick({7, 8, 15, 16, 24, 31, 32, 53, 62, 63}), BitsOf(dtype) - 1);
  const uint64_t edge = (uint64_t{1} << power) + static_cast<uint64_t>(draw.Between(-1, 1));
  return FromBits(dtype, IsSigned(dtype) && draw.OneIn(3) ? 0 - edge : edge);
}

}  // namespace

Scalar Neighbour(Scalar value, int64_t steps) {
  if (value.IsNaN()) return value;
  const uint64_t ordinal = OrdinalOf(value);
  const auto distance = static_cast<uint64_t>(std::abs(steps));
  const uint64_t above = OrdinalOf(Scalar::Highest(value.dtype)) - ordinal;
  return AtOrdinal(value.dtype, steps < 0 ? ordinal - std::min(distance, ordinal)
                                          : ordinal + std::min(distance, above));
}

Scalar DrawNaN(Draw& draw, DType dtype) {
  if (!draw.OneIn(3)) return Scalar::QuietNaN(dtype);
  const uint64_t payloads = SmallestNormalBits(dtype) - 1;
  const auto payload =
      draw.Pick<uint64_t>({payloads / 2 + 1, 1, payloads, (draw.Bits() & payloads) | 2});
  return {dtype, (draw.OneIn(3) ? 0 : SignBit(dtype)) | InfinityBits(dtype) | payload};
}

Scalar DrawSpecial(Draw& draw, DType dtype) {
  return IsFloat(dtype) ? SpecialFloat(draw, dtype) : SpecialInteger(draw, dtype);
}

Scalar DrawNumber(Draw& draw, DType dtype) {
  if (draw.OneIn(2)) return DrawSpecial(draw, dtype);
  const Scalar any = FromBits(dtype, draw.Fork().Bits());
  return draw.OneIn(3) && !any.IsNaN() ? any : Scalar::FromInt(dtype, draw.Between(-4, 8));
}

Scalar FromBits(DType dtype, uint64_t bits) {
  return {dtype, bits & (dtype == DType::kBool ? 1 : AllBits(dtype))};
}

}  // namespace tiebreak::generate
