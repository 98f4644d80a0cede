// The microkernels that compute with values: scatter's reductions, the losses, and 16-bit floats.
#include <cmath>
#include <numbers>

#include "targets/highway/microkernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "targets/highway/arithmetic_microkernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "targets/highway/keys-inl.h"
#include "targets/highway/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tiebreak::highway::HWY_NAMESPACE {
namespace {

using DF32 = hn::ScalableTag<float>;
using DU32 = hn::RebindToUnsigned<DF32>;
using DU16 = hn::Rebind<uint16_t, DF32>;

// Without hardware support, Highway's f16 conversions do not promise infinities, NaN or rounding
// to even, so both directions are done on the bits.
HWY_INLINE hn::Vec<DU32> PromoteF16(hn::Vec<DU32> half) {
  const DU32 du;
  const auto magnitude = hn::And(half, hn::Set(du, 0x7FFF));
  const auto shifted = hn::ShiftLeft<13>(magnitude);
  const auto denormal = hn::Sub(hn::BitCast(DF32(), hn::Or(magnitude, hn::Set(du, 0x3F000000))),
                                hn::Set(DF32(), 0.5F));
  auto bits = hn::Add(shifted, hn::Set(du, 112 << 23));
  bits = hn::IfThenElse(hn::Lt(magnitude, hn::Set(du, 0x400)), hn::BitCast(du, denormal), bits);
  bits = hn::IfThenElse(hn::Gt(magnitude, hn::Set(du, 0x7BFF)),
                        hn::Or(shifted, hn::Set(du, 0x7F800000)), bits);
  return hn::Or(bits, hn::ShiftLeft<16>(hn::Xor(half, magnitude)));
}

// Drops `kBits` low bits, rounding to nearest even.
template <int kBits>
HWY_INLINE hn::Vec<DU32> RoundOff(hn::Vec<DU32> bits) {
  const auto odd = hn::And(hn::ShiftRight<kBits>(bits), hn::Set(DU32(), 1));
  return hn::ShiftRight<kBits>(
      hn::Add(hn::Add(bits, odd), hn::Set(DU32(), (1 << (kBits - 1)) - 1)));
}

HWY_INLINE hn::Vec<DU32> DemoteF16(hn::Vec<DU32> magnitude) {
  const DU32 du;
  // Adding 0.5 leaves a denormal's rounded bits at the bottom of the fraction.
  const auto sum = hn::Add(hn::BitCast(DF32(), magnitude), hn::Set(DF32(), 0.5F));
  const auto normal = RoundOff<13>(hn::Sub(magnitude, hn::Set(du, 112 << 23)));
  return hn::IfThenElse(hn::Lt(magnitude, hn::Set(du, 113 << 23)),
                        hn::And(hn::BitCast(du, sum), hn::Set(du, 0x7FF)),
                        hn::Min(normal, hn::Set(du, 0x7C00)));
}

void Promote(DType dtype, const std::byte* halves, int64_t count, float* floats) {
  ForEachVector(DU32(), count, [&](auto part) HWY_ATTR {
    const auto half = hn::PromoteTo(DU32(), part.Load(DU16(), halves));
    part.Store(dtype == DType::kF16 ? PromoteF16(half) : hn::ShiftLeft<16>(half), DU32(), floats);
  });
}

void Demote(DType dtype, const float* floats, int64_t count, std::byte* halves) {
  const DU32 du;
  ForEachVector(du, count, [&](auto part) HWY_ATTR {
    const auto bits = part.Load(du, floats);
    const auto magnitude = hn::And(bits, hn::Set(du, 0x7FFFFFFF));
    auto half = dtype == DType::kF16 ? DemoteF16(magnitude) : RoundOff<16>(magnitude);
    half = hn::IfThenElse(hn::Gt(magnitude, hn::Set(du, 0x7F800000)), hn::Set(du, 0x7FFF), half);
    half = hn::Or(half, hn::ShiftRight<16>(hn::Xor(bits, magnitude)));
    part.Store(hn::TruncateTo(DU16(), half), DU16(), halves);
  });
}

template <class T>
void Accumulate(bool add, const std::byte* updates, int64_t count, std::byte* elements) {
  const hn::ScalableTag<T> d;
  ForEachVector(d, count, [&](auto part) HWY_ATTR {
    const auto element = part.Load(d, elements);
    const auto update = part.Load(d, updates);
    part.Store(add ? hn::Add(element, update) : hn::Mul(element, update), d, elements);
  });
}

template <class K>
void Select(K keys, const std::byte* updates, int64_t count, std::byte* elements) {
  const typename K::D d;
  ForEachVector(d, count, [&](auto part) HWY_ATTR {
    const auto element = part.Load(d, elements);
    const auto update = part.Load(d, updates);
    part.Store(hn::IfThenElse(hn::Gt(keys.Of(update), keys.Of(element)), update, element), d,
               elements);
  });
}

void Combine(DType dtype, Reduction reduction, const std::byte* updates, int64_t count,
             std::byte* elements) {
  if (reduction == Reduction::kMax || reduction == Reduction::kMin) {
    const KeyRule rule(dtype, reduction == Reduction::kMax ? Direction::kMax : Direction::kMin);
    return VisitKeys(dtype, rule, [&](auto keys) { Select(keys, updates, count, elements); });
  }
  const bool add = reduction == Reduction::kAdd;
  if (dtype == DType::kF32) return Accumulate<float>(add, updates, count, elements);
  if (dtype == DType::kF64) return Accumulate<double>(add, updates, count, elements);
  VisitUnsigned(SizeOf(dtype), [&]<class T>(T) { Accumulate<T>(add, updates, count, elements); });
}

// The Taylor series of exp, from its term in r^kFrom to that in r^kTo, divided by r^kFrom.
template <int kFrom, int kTo, class D, class T = hn::TFromD<D>>
HWY_INLINE hn::Vec<D> ExpSeries(D d, hn::Vec<D> r, double coefficient) {
  const auto term = hn::Set(d, static_cast<T>(coefficient));
  if constexpr (kFrom == kTo) {
    return term;
  } else {
    return hn::MulAdd(ExpSeries<kFrom + 1, kTo>(d, r, coefficient / (kFrom + 1)), r, term);
  }
}

// exp(z) for z in [-inf, 0], as 2^n exp(r) with |r| <= log(2) / 2; 0 where that would be denormal.
// Highway's Exp needs a finite argument, and converts with an instruction that crashes QEMU 7.
template <class D, class T = hn::TFromD<D>>
HWY_INLINE hn::Vec<D> ExpOfNonPositive(D d, hn::Vec<D> z) {
  constexpr bool kSingle = sizeof(T) == 4;
  constexpr int kFractionBits = hwy::MantissaBits<T>();
  const hn::RebindToUnsigned<D> du;
  const auto set = [&](double value) HWY_ATTR { return hn::Set(d, static_cast<T>(value)); };
  // Adding this rounds to a whole number, and leaves it in the low bits.
  const auto rounder = set(static_cast<double>(int64_t{3} << (kFractionBits - 1)));
  const auto shifted = hn::MulAdd(z, set(std::numbers::log2e), rounder);
  const auto n = hn::Sub(shifted, rounder);
  // log(2) in two parts, the first so short that n times it is exact.
  const auto head = set(0x1.62e4p-1);  // NOLINT(modernize-use-std-numbers)
  const auto r = hn::NegMulAdd(n, set(1.4286068203094172e-6), hn::NegMulAdd(n, head, z));
  const auto series = ExpSeries<0, (kSingle ? 7 : 13)>(d, r, 1);
  const auto scaled =
      hn::Add(hn::BitCast(du, series), hn::ShiftLeft<kFractionBits>(hn::BitCast(du, shifted)));
  return hn::IfThenZeroElse(hn::Lt(z, set(kSingle ? -87 : -708)), hn::BitCast(d, scaled));
}

template <class T>
SoftmaxTotals TotalsOf(const std::byte* logits, int64_t count) {
  const hn::ScalableTag<T> d;
  const auto lowest = hn::Neg(hn::Inf(d));
  auto largest = lowest;
  auto nan = hn::MaskFalse(d);
  ForEachVector(d, count, [&](auto part) HWY_ATTR {
    const auto logit = part.Padded(d, part.Load(d, logits), lowest);
    largest = hn::Max(largest, logit);
    nan = hn::Or(nan, hn::IsNaN(logit));
  });
  const T top = hn::ReduceMax(d, largest);
  if (!hn::AllFalse(d, nan)) return {0, std::nan("")};
  if (std::isinf(top)) return {top, top < 0 ? 0 : std::nan("")};
  auto sum = hn::Zero(d);
  ForEachVector(d, count, [&](auto part) HWY_ATTR {
    const auto logit = part.Padded(d, part.Load(d, logits), lowest);
    sum = hn::Add(sum, ExpOfNonPositive(d, hn::Sub(logit, hn::Set(d, top))));
  });
  return {top, hn::ReduceSum(d, sum)};
}

template <class T>
void SoftmaxOf(const std::byte* logits, int64_t count, SoftmaxTotals totals, std::byte* to) {
  const hn::ScalableTag<T> d;
  const auto top = hn::Set(d, static_cast<T>(totals.largest));
  const auto scale = hn::Set(d, static_cast<T>(1 / totals.sum));
  ForEachVector(d, count, [&](auto part) HWY_ATTR {
    const auto z = hn::Sub(part.Padded(d, part.Load(d, logits), top), top);
    part.Store(std::isnan(totals.sum) ? scale : hn::Mul(ExpOfNonPositive(d, z), scale), d, to);
  });
}

// softplus(y) = max(y, 0) + log1p(exp(-|y|)), which neither overflows nor cancels.
template <class T>
void SigmoidLossOf(const std::byte* logits, const std::byte* conditions, int64_t count,
                   std::byte* to) {
  const hn::ScalableTag<T> d;
  const hn::RebindToUnsigned<decltype(d)> du;
  const hn::Rebind<uint8_t, decltype(d)> du8;
  ForEachVector(d, count, [&](auto part) HWY_ATTR {
    const auto sign =
        hn::ShiftLeft<8 * sizeof(T) - 1>(hn::PromoteTo(du, part.Load(du8, conditions)));
    const auto y = hn::Xor(part.Load(d, logits), hn::BitCast(d, sign));
    const auto number = hn::IfThenZeroElse(hn::IsNaN(y), y);
    const auto tail = hn::Log1p(d, ExpOfNonPositive(d, hn::Neg(hn::Abs(number))));
    part.Store(hn::IfThenElse(hn::IsNaN(y), y, hn::Add(hn::Max(number, hn::Zero(d)), tail)), d, to);
  });
}

SoftmaxTotals Totals(DType dtype, const std::byte* logits, int64_t count) {
  return (dtype == DType::kF32 ? TotalsOf<float> : TotalsOf<double>)(logits, count);
}
void Softmax(DType dtype, const std::byte* logits, int64_t count, SoftmaxTotals totals,
             std::byte* to) {
  (dtype == DType::kF32 ? SoftmaxOf<float> : SoftmaxOf<double>)(logits, count, totals, to);
}
void SigmoidLoss(DType dtype, const std::byte* logits, const std::byte* conditions, int64_t count,
                 std::byte* to) {
  (dtype == DType::kF32 ? SigmoidLossOf<float> : SigmoidLossOf<double>)(logits, conditions, count,
                                                                        to);
}

constexpr ArithmeticMicrokernels kMicrokernels{Promote, Demote,  Combine,
                                               Totals,  Softmax, SigmoidLoss};

}  // namespace
}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiebreak::highway {

ArithmeticMicrokernels ArithmeticMicrokernelsFor(int64_t target) { TIEBREAK_RETURN_MICROKERNELS(); }

}  // namespace tiebreak::highway
#endif
