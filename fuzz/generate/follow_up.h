// A call that differs from the one before in exactly one thing, for caches that are keyed on too
// little.
#pragma once

#include <optional>

#include "fuzz/generate/decode.h"

namespace tiebreak {

enum class Change : uint8_t {
  kValues,
  kType,
  kIndexType,
  kStrides,
  kExtent,
  kAxis,
  kK,
  kOtherAttr
};

inline NameList NamesOf(Change) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"values", "type", "index type", "strides", "extent", "axis", "k", "attribute"});
  return kNames;
}

inline std::optional<Change> ChangeIn(const Pins& pins) {
  const int count = EnumSet<Change>::All().size();
  const std::optional<int64_t> place = Pins::Fixed(pins.follow_up, 2 * count - 1);
  return place && *place < count ? std::optional(static_cast<Change>(*place)) : std::nullopt;
}

// `c` is valid, and the result need not be. Nothing, if the draw finds no such change that the
// target takes, and for other values, which only the recipe can give.
std::optional<Case> FollowUp(const Case& c, Change change, Draw draw, const Scope& scope);

// With its data in another type, each value as near as that allows.
Case InType(Case c, DType dtype);

}  // namespace tiebreak
