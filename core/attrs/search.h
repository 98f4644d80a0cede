// The attributes of searchsorted.
#pragma once

#include "core/attrs/values.h"

namespace tiebreak {

enum class Side : uint8_t { kLeft, kRight };

inline NameList NamesOf(Side) {
  static constexpr auto kNames = std::to_array<std::string_view>({"left", "right"});
  return kNames;
}

struct SearchAttrs {
  Side side = Side::kLeft;
  DType index_dtype = DType::kI64;

  static void ForEach(const auto& visit) {
    visit(Attr::kSide, &SearchAttrs::side);
    visit(Attr::kIndexDType, &SearchAttrs::index_dtype);
  }
  bool operator==(const SearchAttrs&) const = default;
};

}  // namespace tiebreak
