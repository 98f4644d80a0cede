#include "fuzz/generate/common/backgrounds.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <tuple>

#include "fuzz/generate/common/scalars.h"
#include "reference/semantics/order.h"

namespace tiebreak::generate {
namespace {

// A prime, so it lines up with no block size.
constexpr int64_t kPeriod = 8209;

// Nearly normal, with a deviation of about 2.
double Bell(Draw& draw) {
  const uint64_t bits = draw.Bits();
  uint64_t sum = 0;
  for (const int shift : {0, 16, 32, 48}) sum += bits >> shift & 0xffff;
  return (static_cast<double>(sum) / 65'536 - 2) * 3.5;
}

Scalar DrawValue(Draw& draw, Background background, DType dtype, Direction direction) {
  const auto scaled = [&](double number) { return OnScale(number, dtype, direction); };
  const double bell = Bell(draw);
  switch (background) {
    case Background::kNormal:
      return scaled(bell);
    case Background::kNegative:
      return scaled(bell - 20);
    case Background::kCoarse:
      return scaled(std::round(bell));
    case Background::kFarBelow:
      return scaled(bell - 45);
    case Background::kLow:
      return scaled(bell - 1000);
    case Background::kHigh:
      return scaled(10 * bell + 300);
    case Background::kTiny:
      return scaled(bell / 8192);
    case Background::kMostlyZero:
      return scaled(std::max(bell - 3, 0.0));
    case Background::kNearlyEqual:
      break;
  }
  return Neighbour(scaled(1), draw.Below(SizeOf(dtype) > 2 ? 4096 : 8));
}

struct Period {
  Tensor values;
  Scalar best;
};

const Period& PeriodOf(Background background, DType dtype, Direction direction) {
  static std::map<std::tuple<Background, DType, Direction>, Period> periods;
  const auto [place, added] = periods.try_emplace({background, dtype, direction});
  Period& period = place->second;
  if (!added) return period;
  Draw draw(Hash(background));
  period.values = Tensor::Uninitialized(dtype, {kPeriod});
  for (int64_t i = 0; i < kPeriod; ++i)
    period.values.SetFlat(i, DrawValue(draw, background, dtype, direction));
  period.best = period.values.Flat(Winner(period.values, {direction}, Tie::kFirst));
  return period;
}

}  // namespace

Scalar OnScale(double number, DType dtype, Direction direction) {
  if (direction == Direction::kMin) number = 0 - number;
  if (IsFloat(dtype)) return Scalar::FromDouble(dtype, number);
  if (dtype == DType::kBool)
    return {dtype, number > (direction == Direction::kMax ? 8 : -8) ? 1U : 0U};
  // An integer type spans -32 to 32, with 0 in its middle.
  const auto steps = std::llround(std::ldexp(std::clamp(number, -30.0, 30.0), BitsOf(dtype) - 6));
  return FromBits(dtype, static_cast<uint64_t>(steps) + (IsSigned(dtype) ? 0 : SignBit(dtype)));
}

Scalar Fill(Draw& draw, const Tensor& row, Background background, Direction direction) {
  const Period& period = PeriodOf(background, row.dtype(), direction);
  const int64_t size = SizeOf(row.dtype());
  for (int64_t done = 0, first = draw.Below(kPeriod); done < row.size(); first = 0) {
    const int64_t more = std::min(kPeriod - first, row.size() - done);
    std::memcpy(row.origin() + done * size, period.values.origin() + first * size, more * size);
    done += more;
  }
  return period.best;
}

}  // namespace tiebreak::generate
