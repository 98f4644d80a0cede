#include "core/scalar.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>

namespace tiebreak {
namespace {

int ExponentBias(DType dtype) { return (1 << (BitsOf(dtype) - 2 - FractionBits(dtype))) - 1; }

std::string ShortestDecimal(Scalar value) {
  std::array<char, 32> buffer{};
  char* const first = buffer.data();
  char* const last = first + buffer.size();
  const double exact = value.ToDouble();
  if (exact == std::trunc(exact) && std::abs(exact) < 1e7) {
    return {first, std::to_chars(first, last, exact, std::chars_format::fixed).ptr};
  }
  for (int digits = 1;; ++digits) {
    char* const end = std::to_chars(first, last, exact, std::chars_format::general, digits).ptr;
    if (Scalar::FromDouble(value.dtype, std::strtod(std::string(first, end).c_str(), nullptr)) ==
        value) {
      return {first, end};
    }
  }
}

}  // namespace

Scalar Scalar::RoundToHalf(DType dtype, double value) {
  const uint64_t sign = std::signbit(value) ? SignBit(dtype) : 0;
  if (std::isnan(value)) return {dtype, sign | Scalar::QuietNaN(dtype).bits};
  if (std::isinf(value)) return {dtype, sign | InfinityBits(dtype)};
  if (value == 0) return {dtype, sign};
  const int least_exponent = 1 - ExponentBias(dtype);
  const auto stored_exponent = static_cast<int>(std::bit_cast<uint64_t>(std::abs(value)) >> 52);
  const int exponent = std::max(stored_exponent - 1023, least_exponent);
  const auto scale =
      std::bit_cast<double>(static_cast<uint64_t>(1023 + FractionBits(dtype) - exponent) << 52);
  // The significand keeps its leading one, which carries into the exponent field.
  const auto significand = static_cast<uint64_t>(std::llrint(std::abs(value) * scale));
  const auto field = static_cast<uint64_t>(exponent - least_exponent) << FractionBits(dtype);
  return {dtype, sign | std::min(field + significand, InfinityBits(dtype))};
}

Scalar Scalar::Lowest(DType dtype) {
  if (IsFloat(dtype)) return {dtype, SignBit(dtype) | InfinityBits(dtype)};
  return {dtype, IsSigned(dtype) ? SignBit(dtype) : 0};
}

Scalar Scalar::Highest(DType dtype) {
  if (IsFloat(dtype)) return {dtype, InfinityBits(dtype)};
  if (dtype == DType::kBool) return {dtype, 1};
  return {dtype, IsSigned(dtype) ? SignBit(dtype) - 1 : AllBits(dtype)};
}

Scalar Scalar::As(DType other) const {
  if (other == dtype) return *this;
  if (IsFloat(other)) return FromDouble(other, ToDouble());
  const long double number = ToLongDouble();
  if (number <= Lowest(other).ToLongDouble()) return Lowest(other);
  if (!(number < Highest(other).ToLongDouble())) return Highest(other);
  return number < 0 ? FromInt(other, static_cast<int64_t>(number))
                    : Scalar{other, static_cast<uint64_t>(number)};
}

double Scalar::F16ToDouble() const {
  const uint64_t exponent = Magnitude() >> 10;
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude = fraction * 0x1p-24;
  if (exponent == 31) {
    magnitude = IsNaN() ? std::numeric_limits<double>::quiet_NaN() : HUGE_VAL;
  } else if (exponent > 0) {
    magnitude = (1024 + fraction) * 0x1p-25 * static_cast<double>(uint64_t{1} << exponent);
  }
  return HasSignBit() ? -magnitude : magnitude;
}

void Append(std::string& text, Scalar value) {
  if (!IsFloat(value.dtype)) {
    text += IsSigned(value.dtype) ? std::to_string(value.ToInt()) : std::to_string(value.bits);
  } else if (value.Magnitude() == Scalar::QuietNaN(value.dtype).bits) {
    text += value.HasSignBit() ? "-nan" : "nan";
  } else if (value.IsNaN()) {
    std::array<char, 16> hex{};
    text += "0x";
    text.append(hex.data(), std::to_chars(hex.data(), hex.data() + hex.size(), value.bits, 16).ptr);
  } else if (value.IsInfinite()) {
    text += value.HasSignBit() ? "-inf" : "inf";
  } else if (value.IsZero()) {
    text += value.HasSignBit() ? "-0.0" : "0";
  } else {
    text += ShortestDecimal(value);
  }
}

}  // namespace tiebreak
