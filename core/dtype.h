// The element types.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/enum_set.h"
#include "core/text.h"

namespace tiebreak {

// New types go at the end: kernels.h numbers them alike.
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
  kF64
};
using DTypes = EnumSet<DType>;

enum class Encoding : uint8_t { kBool, kSigned, kUnsigned, kFloat };

struct TypeInfo {
  std::string_view name;
  std::string_view numpy_name;
  std::string_view npy_code;
  Encoding encoding;
  int size;
  int fraction_bits;  // Those that a float stores.
  int preference;     // Lower for commoner types, which are swept first and shrunk towards.
};

// In the order of `DType`.
// clang-format off
inline constexpr auto kTypes = std::to_array<TypeInfo>({
  {"bool", "bool",     "b1", Encoding::kBool,     1,  0, 12},
  {"i8",   "int8",     "i1", Encoding::kSigned,   1,  0,  6},
  {"i16",  "int16",    "i2", Encoding::kSigned,   2,  0,  7},
  {"i32",  "int32",    "i4", Encoding::kSigned,   4,  0,  1},
  {"i64",  "int64",    "i8", Encoding::kSigned,   8,  0,  3},
  {"u8",   "uint8",    "u1", Encoding::kUnsigned, 1,  0,  5},
  {"u16",  "uint16",   "u2", Encoding::kUnsigned, 2,  0,  8},
  {"u32",  "uint32",   "u4", Encoding::kUnsigned, 4,  0,  9},
  {"u64",  "uint64",   "u8", Encoding::kUnsigned, 8,  0, 10},
  {"f16",  "float16",  "f2", Encoding::kFloat,    2, 10,  4},
  {"bf16", "bfloat16", "V2", Encoding::kFloat,    2,  7, 11},
  {"f32",  "float32",  "f4", Encoding::kFloat,    4, 23,  0},
  {"f64",  "float64",  "f8", Encoding::kFloat,    8, 52,  2},
});
// clang-format on
inline constexpr int kDTypeCount = kTypes.size();

constexpr const TypeInfo& Info(DType dtype) { return kTypes[static_cast<size_t>(dtype)]; }

// One way of naming the types, in the order of `DType`.
template <std::string_view TypeInfo::* kColumn>
inline constexpr auto kTypeNames = [] {
  std::array<std::string_view, kDTypeCount> names;
  std::ranges::transform(kTypes, names.begin(), kColumn);
  return names;
}();

inline NameList NamesOf(DType) { return kTypeNames<&TypeInfo::name>; }

constexpr DTypes TypesWith(Encoding encoding) {
  DTypes types;
  for (size_t i = 0; i < kTypes.size(); ++i) {
    types.AddIf(kTypes[i].encoding == encoding, static_cast<DType>(i));
  }
  return types;
}

inline constexpr DTypes kSignedTypes = TypesWith(Encoding::kSigned);
inline constexpr DTypes kUnsignedTypes = TypesWith(Encoding::kUnsigned);
inline constexpr DTypes kIntegerTypes = kSignedTypes | kUnsignedTypes;
inline constexpr DTypes kFloatTypes = TypesWith(Encoding::kFloat);
inline constexpr DTypes kAllTypes = kIntegerTypes | kFloatTypes | DTypes{DType::kBool};
// What outside code gets unless it names its types, for good.
inline constexpr DTypes kFormat1Types = DTypes::UpTo(DType::kF64);

constexpr bool IsFloat(DType dtype) { return kFloatTypes.Has(dtype); }
constexpr bool IsSigned(DType dtype) { return kSignedTypes.Has(dtype); }
constexpr bool IsInteger(DType dtype) { return kIntegerTypes.Has(dtype); }
constexpr int SizeOf(DType dtype) { return Info(dtype).size; }
constexpr int BitsOf(DType dtype) { return 8 * SizeOf(dtype); }
constexpr int FractionBits(DType dtype) { return Info(dtype).fraction_bits; }

// The narrowest type that a library computes in, given operands of two types.
constexpr DType CommonType(DType a, DType b) {
  if (a == b) return a;
  if (IsFloat(a) != IsFloat(b)) return IsFloat(a) ? a : b;
  if (!IsFloat(a) && !IsSigned(a) && !IsSigned(b)) return DType::kU64;
  // No integer type holds both u64 and a negative number, so NumPy takes f64.
  if (!IsFloat(a)) return a == DType::kU64 || b == DType::kU64 ? DType::kF64 : DType::kI64;
  return a == DType::kF64 || b == DType::kF64 ? DType::kF64 : DType::kF32;
}
// The type that a careful kernel computes in, given floats of `dtype`.
constexpr DType Widened(DType dtype) { return CommonType(dtype, DType::kF32); }

// Calls `use` with the type as a constant, so that a loop inside it tests the type only once.
template <size_t kFirst = 0>
void WithType(DType dtype, const auto& use) {
  constexpr auto kType = static_cast<DType>(kFirst);
  if (dtype == kType) return use(std::integral_constant<DType, kType>());
  if constexpr (kFirst + 1 < kTypes.size()) WithType<kFirst + 1>(dtype, use);
}

inline std::vector<DType> ByPreference(DTypes types) {
  std::vector<DType> order;
  for (const DType dtype : types) order.push_back(dtype);
  std::ranges::sort(order, {}, [](DType dtype) { return Info(dtype).preference; });
  return order;
}

}  // namespace tiebreak
