// The microkernels that compute with values: scatter's reductions, and 16-bit floats.
#include "targets/highway/microkernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "targets/highway/arithmetic_microkernels.cc"
#include <hwy/foreach_target.h>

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
// to even, so they are mostly done on the bits.
HWY_INLINE hn::Vec<DU32> PromoteF16(hn::Vec<DU16> narrow) {
  const DU32 du;
  if constexpr (HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3) {
    return hn::BitCast(
        du, hn::PromoteTo(DF32(), hn::BitCast(hn::Rebind<hwy::float16_t, DF32>(), narrow)));
  }
  const auto half = hn::PromoteTo(du, narrow);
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
    const auto half = part.Load(DU16(), halves);
    part.Store(
        dtype == DType::kF16 ? PromoteF16(half) : hn::ShiftLeft<16>(hn::PromoteTo(DU32(), half)),
        DU32(), floats);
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

constexpr ArithmeticMicrokernels kMicrokernels{Promote, Demote, Combine};

}  // namespace
}  // namespace tiebreak::highway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiebreak::highway {

ArithmeticMicrokernels ArithmeticMicrokernelsFor(int64_t target) { TIEBREAK_RETURN_MICROKERNELS(); }

}  // namespace tiebreak::highway
#endif
