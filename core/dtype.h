// The 13 element types.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/enum_set.h"
#include "core/text.h"

namespace tiebreak {

enum class DType : uint8_t {
  kBool,
  kI8,
  kI16,
  kI32,
  kI64,
  kU8,
  kU16,
  kU32,
  kU64,
  kF16,
  kBF16,
  kF32,
  kF64,
};
using DTypes = EnumSet<DType>;

inline constexpr int kDTypeCount = 13;
inline constexpr DTypes kSignedTypes{DType::kI8, DType::kI16, DType::kI32, DType::kI64};
inline constexpr DTypes kUnsignedTypes{DType::kU8, DType::kU16, DType::kU32, DType::kU64};
inline constexpr DTypes kIntegerTypes = kSignedTypes | kUnsignedTypes;
inline constexpr DTypes kFloatTypes{DType::kF16, DType::kBF16, DType::kF32, DType::kF64};
inline constexpr DTypes kAllTypes = kIntegerTypes | kFloatTypes | DTypes{DType::kBool};

inline NameList NamesOf(DType) {
  static constexpr std::array<std::string_view, kDTypeCount> kNames{
      "bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "bf16", "f32", "f64"};
  return kNames;
}

// The same types as NumPy spells them.
inline constexpr std::array<std::string_view, kDTypeCount> kNumpyTypeNames{
    "bool",   "int8",   "int16",   "int32",    "int64",   "uint8",  "uint16",
    "uint32", "uint64", "float16", "bfloat16", "float32", "float64"};

constexpr bool IsFloat(DType dtype) { return kFloatTypes.Has(dtype); }
constexpr bool IsSigned(DType dtype) { return kSignedTypes.Has(dtype); }
constexpr bool IsInteger(DType dtype) { return kIntegerTypes.Has(dtype); }

inline constexpr std::array<int, kDTypeCount> kTypeSizes{1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8};
constexpr int SizeOf(DType dtype) { return kTypeSizes[static_cast<size_t>(dtype)]; }
constexpr int BitsOf(DType dtype) { return 8 * SizeOf(dtype); }

// The stored fraction bits of a float type.
constexpr int FractionBits(DType dtype) {
  return dtype == DType::kF32 ? 23 : dtype == DType::kF64 ? 52 : dtype == DType::kF16 ? 10 : 7;
}

}  // namespace tiebreak
