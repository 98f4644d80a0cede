// Strides and placement in memory.
#pragma once

#include "fuzz/generate/common/context.h"
#include "fuzz/generate/recipe.h"

namespace tiebreak {

// In the order in which a LayoutLimit lets them in.
enum class LayoutKind : uint8_t {
  kContiguous,
  kPadded,     // Rows of a wider buffer, at a pitch of whole vectors or tiles.
  kOddPitch,   // So that most rows start misaligned.
  kPermuted,   // A matrix is transposed, and other data mostly has its channels last.
  kBroadcast,  // An axis before the last has stride 0.
  kBroadcastLast,
  kStepped,
  kReversed,  // Along an axis before the last.
  kReversedLast,
};

inline NameList NamesOf(LayoutKind) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"contiguous", "at a pitch", "at an odd pitch", "permuted", "broadcast",
       "broadcast along its last axis", "stepped", "reversed", "reversed along its last axis"});
  return kNames;
}

EnumSet<LayoutKind> KindsAllowedBy(OperandLayout layout);
// Those that the strides of its axes longer than 1 show.
EnumSet<LayoutKind> LayoutsOf(const Tensor& tensor);

enum class PlacementKind : uint8_t { kAligned, kAtPageEnd, kOffByOne, kAnywhere };

namespace generate {

// Gives each operand the layout and the alignment that are pinned, or else any in the domain. An
// axis that gets stride 0 repeats its last slice.
void LayOut(Context& in, const Pins& pins, Case& c);

// Row-major, if the shape has no such layout.
Dims StridesOf(Draw& draw, LayoutKind kind, const Dims& shape);

}  // namespace generate
}  // namespace tiebreak
