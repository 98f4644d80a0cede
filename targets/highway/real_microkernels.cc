// The microkernels made of exp: softmax, sigmoid and the soft cap.
#include <array>
#include <cmath>
#include <numbers>

#include "targets/highway/microkernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "targets/highway/real_microkernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "targets/highway/loops-inl.h"
#include "targets/highway/spans-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiebreak::highway::HWY_NAMESPACE {
namespace {

// The Taylor coefficients of exp that T needs.
template <class T>
constexpr auto kCoefficients = [] {
  std::array<T, sizeof(T) == 4 ? 8 : 14> coefficients{1};
  double factorial = 1;
  for (size_t i = 1; i < coefficients.size(); ++i) {
    coefficients[i] = static_cast<T>(1 / (factorial *= static_cast<double>(i)));
  }
  return coefficients;
}();

// Replaces each z in [-inf, 0] by exp(z), or by exp(z) - 1 with no cancelling. It is 2^n exp(r)
// with |r| <= log(2) / 2, and 0 if 2^n is denormal. A NaN gives anything. The steps for several
// vectors alternate, since those for one wait on each other for longer than a processor looks
// ahead.
//
// Highway's Exp needs a finite argument, and converts with an instruction that crashes QEMU 7.
template <bool kLessOne = false, class D, class... V>
HWY_INLINE void Exps(D d, V&... z) {
  using T = hn::TFromD<D>;
  constexpr int kFractionBits = hwy::MantissaBits<T>();
  constexpr int kBias = std::numeric_limits<T>::max_exponent - 1;
  const hn::RebindToUnsigned<D> du;
  const auto set = [&](double value) HWY_ATTR { return hn::Set(d, static_cast<T>(value)); };
  // Adding this rounds to a whole number, and leaves the exponent field of 2^n in the low bits.
  const auto rounder = set(static_cast<double>((int64_t{3} << (kFractionBits - 1)) + kBias));
  // log(2) in two parts, the first so short that n times it is exact.
  const auto head = set(0x1.62e4p-1);  // NOLINT(modernize-use-std-numbers)
  const auto tail = set(1.4286068203094172e-6);
  const auto scaled = [&](auto shifted, auto series, auto r) HWY_ATTR {
    const auto power = hn::BitCast(d, hn::ShiftLeft<kFractionBits>(hn::BitCast(du, shifted)));
    return kLessOne ? hn::MulAdd(hn::Mul(series, r), power, hn::Sub(power, set(1)))
                    : hn::Mul(hn::MulAdd(series, r, set(1)), power);
  };
  const auto finish = [&](V... shifted, V... series) HWY_ATTR {
    ((z = hn::NegMulAdd(hn::Sub(shifted, rounder), head, z)), ...);
    ((z = hn::NegMulAdd(hn::Sub(shifted, rounder), tail, z)), ...);
    HWY_UNROLL(1)  // Compilers would unroll the loop, and then sort the steps by vector.
    for (size_t i = kCoefficients<T>.size() - 2; i > 0; --i) {
      ((series = hn::MulAdd(series, z, hn::Set(d, kCoefficients<T>[i]))), ...);
    }
    ((z = scaled(shifted, series, z)), ...);
  };
  ((z = hn::Max(z, set(-kBias * std::numbers::ln2))), ...);
  finish(hn::MulAdd(z, set(std::numbers::log2e), rounder)..., V(set(kCoefficients<T>.back()))...);
}

// Calls `use(part, exp)` in order for each part of `count` elements, with the exp of its
// `argument(part)`.
template <bool kLessOne = false, class D>
HWY_INLINE void ForEachExp(D d, int64_t count, const auto& argument, const auto& use) {
  const int64_t lanes = LaneCount(d);
  int64_t at = 0;
  for (; at + 4 * lanes <= count; at += 4 * lanes) {
    const auto part = [&](int i) {
      return Part<false>{at + i * lanes, static_cast<size_t>(lanes)};
    };
    auto a = argument(part(0));
    auto b = argument(part(1));
    auto c = argument(part(2));
    auto e = argument(part(3));
    Exps<kLessOne>(d, a, b, c, e);
    use(part(0), a);
    use(part(1), b);
    use(part(2), c);
    use(part(3), e);
  }
  ForEachVector(d, count - at, [&](auto part) HWY_ATTR {
    part.at += at;
    auto z = argument(part);
    Exps<kLessOne>(d, z);
    use(part, z);
  });
}

template <class T>
SoftmaxTotals Totals(const T* logits, int64_t count) {
  const KeyTag<T> d;
  const auto lowest = hn::Neg(hn::Inf(d));
  auto unordered = hn::MaskFalse(d);
  const T largest = GreatestLane(
      d, count < LaneCount(d)
             ? hn::LoadNOr(lowest, d, logits, count)
             : Scan(Floats<T, Direction::kMax>(), {}, lowest, logits, logits + count, unordered));
  const T origin = largest == -HUGE_VAL ? 0 : largest;
  auto terms = hn::Zero(d);
  auto distances = hn::Zero(d);  // A NaN, or infinity minus infinity, shows here.
  const auto argument = [&](auto part) HWY_ATTR {
    Prefetch(logits, part.at + kTile);
    const auto z = hn::Sub(part.Load(d, logits), hn::Set(d, origin));
    distances = hn::Add(distances, part.Padded(d, z, hn::Zero(d)));
    return part.Padded(d, z, lowest);
  };
  ForEachExp(d, count, argument, [&](auto, auto term) HWY_ATTR { terms = hn::Add(terms, term); });
  const double distance = hn::ReduceSum(d, distances);
  if (std::isnan(distance)) return {0, distance, distance};
  return {largest, hn::ReduceSum(d, terms), distance + origin * static_cast<double>(count)};
}

template <class T>
void Exponentiate(const T* logits, int64_t count, const ScaledExp form, T* to) {
  const KeyTag<T> d;
  const auto set = [&](double value) HWY_ATTR { return hn::Set(d, static_cast<T>(value)); };
  const auto origin = set(form.origin);
  const auto scale = set(form.scale);
  const auto offset = set(form.offset);
  const auto reciprocal_cap = set(form.softcap > 0 ? 1 / form.softcap : 0);
  const auto argument = [&](auto part) HWY_ATTR {
    return hn::Sub(part.Padded(d, part.Load(d, logits), origin), origin);
  };
  ForEachExp(d, count, argument, [&](auto part, auto term) HWY_ATTR {
    term = hn::MulAdd(term, scale, offset);
    if (form.softcap > 0) {
      const auto share = hn::Mul(part.Load(d, logits), reciprocal_cap);
      term = hn::Mul(term, hn::NegMulAdd(share, share, set(1)));
    }
    part.Store(term, d, to);
  });
}

// tanh(|a|) is -m / (2 + m), where m = exp(-2 |a|) - 1.
template <class T>
void Cap(const T* logits, int64_t count, T softcap, T* to) {
  const KeyTag<T> d;
  const auto factor = hn::Set(d, std::max(-2 / softcap, std::numeric_limits<T>::lowest()));
  const auto argument = [&](auto part)
                            HWY_ATTR { return hn::Mul(hn::Abs(part.Load(d, logits)), factor); };
  ForEachExp<true>(d, count, argument, [&](auto part, auto m) HWY_ATTR {
    const auto logit = part.Load(d, logits);
    const auto capped = hn::Mul(hn::Div(m, hn::Add(m, hn::Set(d, 2))), hn::Set(d, softcap));
    part.Store(hn::IfThenElse(hn::IsNaN(logit), logit, hn::CopySign(capped, logit)), d, to);
  });
}

template <class T>
void Sigmoid(const T* logits, int64_t count, T* to) {
  const KeyTag<T> d;
  const auto one = hn::Set(d, 1);
  const auto argument = [&](auto part) HWY_ATTR { return hn::Neg(hn::Abs(part.Load(d, logits))); };
  ForEachExp(d, count, argument, [&](auto part, auto term) HWY_ATTR {
    const auto logit = part.Load(d, logits);
    const auto share = hn::Div(hn::IfNegativeThenElse(logit, term, one), hn::Add(term, one));
    // All bits set are a NaN.
    part.Store(hn::Or(share, hn::VecFromMask(d, hn::IsNaN(logit))), d, to);
  });
}

// softplus(y) = max(y, 0) + log1p(exp(-|y|)), which neither overflows nor cancels.
template <class T>
void SigmoidLoss(const T* logits, const std::byte* conditions, int64_t count, T* to) {
  const hn::ScalableTag<T> d;
  const hn::RebindToUnsigned<decltype(d)> du;
  const hn::Rebind<uint8_t, decltype(d)> du8;
  ForEachVector(d, count, [&](auto part) HWY_ATTR {
    const auto sign =
        hn::ShiftLeft<8 * sizeof(T) - 1>(hn::PromoteTo(du, part.Load(du8, conditions)));
    const auto y = hn::Xor(part.Load(d, logits), hn::BitCast(d, sign));
    const auto number = hn::IfThenZeroElse(hn::IsNaN(y), y);
    auto term = hn::Neg(hn::Abs(number));
    Exps(d, term);
    const auto tail = hn::Log1p(d, term);
    part.Store(hn::IfThenElse(hn::IsNaN(y), y, hn::Add(hn::Max(number, hn::Zero(d)), tail)), d, to);
  });
}

template <class T>
constexpr RealMicrokernels<T> kOf{Totals<T>, Exponentiate<T>, Cap<T>, Sigmoid<T>, SigmoidLoss<T>};
constexpr BothRealMicrokernels kMicrokernels{kOf<float>, kOf<double>};

}  // namespace
}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiebreak::highway {

BothRealMicrokernels RealMicrokernelsFor(int64_t target) { TIEBREAK_RETURN_MICROKERNELS(); }

}  // namespace tiebreak::highway
#endif
