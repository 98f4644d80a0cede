#include "targets/highway/updater.h"

#include <cstring>
#include <type_traits>

#include "targets/highway/reader.h"

namespace tiebreak::highway {
namespace {

template <class T, class Combiner>
void Each(std::byte* result, const int64_t* offsets, const std::byte* updates, int64_t count,
          const Combiner& combine) {
  auto* const elements = reinterpret_cast<T*>(result);
  const auto* const values = reinterpret_cast<const T*>(updates);
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) {
    elements[offsets[i]] = static_cast<T>(combine(elements[offsets[i]], values[i]));
  }
}

bool IsHalf(DType dtype) { return IsFloat(dtype) && SizeOf(dtype) == 2; }
bool Computes(Reduction reduction) {
  return reduction == Reduction::kAdd || reduction == Reduction::kMul;
}

}  // namespace

Updater::Updater(const Isa& isa, DType dtype, Reduction reduction, std::byte* result)
    : isa_(isa), dtype_(dtype), reduction_(reduction), result_(result) {
  if (dtype == DType::kBool && Computes(reduction)) {
    reduction_ = reduction == Reduction::kAdd ? Reduction::kMax : Reduction::kMin;
  }
}

void Updater::ApplyRun(int64_t offset, const std::byte* updates, int64_t count) const {
  std::byte* const elements = result_ + offset * SizeOf(dtype_);
  const ArithmeticMicrokernels& microkernels = isa_.arithmetic;
  if (reduction_ == Reduction::kNone) {
    std::memcpy(elements, updates, count * SizeOf(dtype_));
  } else if (IsHalf(dtype_) && Computes(reduction_)) {
    // f32 has over twice their digits, so rounding twice changes nothing.
    TileOf<float> totals;
    TileOf<float> terms;
    microkernels.promote(dtype_, elements, count, totals.data());
    microkernels.promote(dtype_, updates, count, terms.data());
    microkernels.combine(DType::kF32, reduction_, terms.bytes(), count, totals.bytes());
    microkernels.demote(dtype_, totals.data(), count, elements);
  } else {
    microkernels.combine(dtype_, reduction_, updates, count, elements);
  }
}

void Updater::ApplyAt(const int64_t* offsets, const std::byte* updates, int64_t count) const {
  const auto compute = [&]<class T>(T) {
    // Narrow unsigned types would be promoted to int, which may not overflow.
    using Wide = std::common_type_t<T, unsigned>;
    if (reduction_ == Reduction::kAdd) {
      Each<T>(result_, offsets, updates, count, [](Wide a, Wide b) { return a + b; });
    } else {
      Each<T>(result_, offsets, updates, count, [](Wide a, Wide b) { return a * b; });
    }
  };
  const auto select = [&]<class T>(T) {
    if (reduction_ == Reduction::kNone) {
      return Each<T>(result_, offsets, updates, count, [](T, T update) { return update; });
    }
    const KeyRule rule(dtype_, reduction_ == Reduction::kMax ? Direction::kMax : Direction::kMin);
    Each<T>(result_, offsets, updates, count, [&](T element, T update) {
      return rule.KeyOf({dtype_, update}) > rule.KeyOf({dtype_, element}) ? update : element;
    });
  };
  if (!Computes(reduction_)) return VisitUnsigned(SizeOf(dtype_), select);
  if (dtype_ == DType::kF32) return compute(float{});
  if (dtype_ == DType::kF64) return compute(double{});
  if (!IsHalf(dtype_)) return VisitUnsigned(SizeOf(dtype_), compute);
  for (int64_t i = 0; i < count; ++i) ApplyRun(offsets[i], updates + 2 * i, 1);
}

}  // namespace tiebreak::highway
