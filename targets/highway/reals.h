// Floats of any type, carried to and from the type of the arithmetic: float or double.
#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "targets/highway/reader.h"

namespace tiebreak::highway {

// Calls `visit` with a zero of double if `wide`, and otherwise of float.
template <class Visitor>
void VisitReal(bool wide, const Visitor& visit) {
  return wide ? visit(double{}) : visit(float{});
}

// The microkernels for T, and its conversions.
template <class T>
class Reals : public RealMicrokernels<T> {
 public:
  static constexpr DType kType = std::is_same_v<T, float> ? DType::kF32 : DType::kF64;

  explicit Reals(const Isa& isa)
      : RealMicrokernels<T>(std::get<RealMicrokernels<T>>(isa.reals)), halves_(isa.arithmetic) {}

  // The elements where they lie if they are T already, and otherwise in `spare`. They are no wider.
  const T* From(DType dtype, const std::byte* elements, int64_t count, T* spare) const {
    if (dtype == kType) return reinterpret_cast<const T*>(elements);
    if constexpr (kType == DType::kF32) {
      halves_.promote(dtype, elements, count, spare);
    } else if (dtype == DType::kF32) {
      std::copy_n(reinterpret_cast<const float*>(elements), count, spare);
    } else {
      TileOf<float> floats;
      ForEachPart(count, kTile, [&](int64_t first, int64_t some) {
        halves_.promote(dtype, elements + 2 * first, some, floats.data());
        std::copy_n(floats.data(), some, spare + first);
      });
    }
    return spare;
  }

  // Rounds to any float type.
  void Store(const T* reals, int64_t count, DType dtype, std::byte* to) const {
    if (SizeOf(dtype) > 2) {
      VisitReal(dtype == DType::kF64,
                [&]<class To>(To) { Cast(reals, count, reinterpret_cast<To*>(to)); });
    } else if constexpr (kType == DType::kF32) {
      halves_.demote(dtype, reals, count, to);
    } else {
      TileOf<float> floats;
      ForEachPart(count, kTile, [&](int64_t first, int64_t some) {
        Cast(reals + first, some, floats.data());
        halves_.demote(dtype, floats.data(), some, to + 2 * first);
      });
    }
  }

 private:
  template <class To>
  static void Cast(const T* reals, int64_t count, To* to) {
    std::transform(reals, reals + count, to, [](T real) { return static_cast<To>(real); });
  }

  const ArithmeticMicrokernels& halves_;
};

// Reads a float tensor as T, up to a tile at a time.
template <class T>
class RealReader {
 public:
  RealReader(const Isa& isa, const Tensor& x, const Grid& grid)
      : reals_(isa), dtype_(x.dtype()), reader_(isa, x, grid) {}

  const T* Next(int64_t count) {
    return reals_.From(dtype_, reader_.Next(count, raw_.bytes()), count, promoted_.data());
  }

 private:
  Reals<T> reals_;
  DType dtype_;
  Reader reader_;
  Tile raw_;
  TileOf<T> promoted_;
};

// The totals of two parts of a row together.
inline SoftmaxTotals Merged(SoftmaxTotals a, SoftmaxTotals b) {
  if (a.largest < b.largest) std::swap(a, b);
  a.of_logits += b.of_logits;
  if (b.sum != 0) a.sum += b.sum * std::exp(b.largest - a.largest);  // Or both may be -inf.
  return a;
}

// Of the exponentials, or NaN for a row that has no softmax.
inline double SumOrNaN(const SoftmaxTotals& totals) { return totals.sum == 0 ? NAN : totals.sum; }

}  // namespace tiebreak::highway
