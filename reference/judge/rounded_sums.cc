#include "reference/judge/rounded_sums.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tiebreak {
namespace {

// The next value away from zero or towards it, which for a zero keeps to the given sign.
Scalar Step(Scalar value, bool up) {
  if (value.IsZero()) return {value.dtype, (up ? 0 : SignBit(value.dtype)) | 1};
  return {value.dtype, up != value.HasSignBit() ? value.bits + 1 : value.bits - 1};
}

Bounds Hull(Bounds a, Bounds b, const Order& order) {
  return {order.Beats(a.least, b.least) ? b.least : a.least,
          order.Beats(b.most, a.most) ? b.most : a.most};
}

std::array<Scalar, 2> TopTwo(std::span<const Bounds> terms, Scalar Bounds::* end,
                             const Order& order) {
  std::array<Bounds, 2> top;
  std::ranges::partial_sort_copy(
      terms, top, [&](Scalar a, Scalar b) { return order.Beats(a, b); }, end, end);
  return {top[0].*end, top[1].*end};
}

}  // namespace

ExactSum SumExactly(Scalar a, Scalar b, const Order& order) {
  const long double x = (order.flush_denormals ? Flushed(a) : a).ToDouble();
  const long double y = (order.flush_denormals ? Flushed(b) : b).ToDouble();
  const long double sum = x + y;
  if (!std::isfinite(sum)) return {sum, 0};
  // Knuth's error-free sum.
  const long double part = sum - x;
  return {sum, (x - (sum - part)) + (y - part)};
}

Bounds BoundsOfSum(Scalar a, Scalar b, const Order& order) {
  if (a.IsNaN() != b.IsNaN()) return a.IsNaN() ? Bounds{a, a} : Bounds{b, b};
  const ExactSum sum = SumExactly(a, b, order);
  if (std::isnan(sum.first)) {
    // The sign of a new NaN differs between processors.
    const Scalar nan = Scalar::QuietNaN(a.dtype);
    return {{a.dtype, nan.bits | SignBit(a.dtype)}, nan};
  }
  const Scalar near = Scalar::FromDouble(a.dtype, static_cast<double>(sum.first));
  const ExactSum rounded{near.ToDouble(), 0};
  return {rounded > sum ? Step(near, false) : near, rounded < sum ? Step(near, true) : near};
}

Bounds BoundsOfMax(std::span<const Bounds> terms, const Order& order) {
  Bounds best = terms.front();
  for (const Bounds& term : terms) {
    if (order.Beats(term.least, best.least)) best.least = term.least;
    if (order.Beats(term.most, best.most)) best.most = term.most;
  }
  return best;
}

Bounds BoundsOfTop2Sum(std::span<const Bounds> terms, const Order& order) {
  const std::array least = TopTwo(terms, &Bounds::least, order);
  const std::array most = TopTwo(terms, &Bounds::most, order);
  // Opposite infinities may meet at any corner.
  Bounds sum = BoundsOfSum(least[0], least[1], order);
  for (const auto& [a, b] : {std::pair(least[0], most[1]), {most[0], least[1]}, {most[0], most[1]}})
    sum = Hull(sum, BoundsOfSum(a, b, order), order);
  return sum;
}

}  // namespace tiebreak
