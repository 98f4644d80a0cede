// The attributes of the scatters.
#pragma once

#include "core/attrs/values.h"

namespace tiebreak {

enum class Reduction : uint8_t { kNone, kAdd, kMul, kMax, kMin };

inline NameList NamesOf(Reduction) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"none", "add", "mul", "max", "min"});
  return kNames;
}

struct ScatterAttrs {
  int64_t axis = 0;
  Reduction reduction = Reduction::kNone;

  static void ForEach(const auto& visit) {
    visit(Attr::kAxis, &ScatterAttrs::axis);
    visit(Attr::kReduction, &ScatterAttrs::reduction);
  }
  bool operator==(const ScatterAttrs&) const = default;
};

}  // namespace tiebreak
