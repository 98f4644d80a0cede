// The strides that a kernel takes.
#pragma once

#include <array>
#include <cstdint>

#include "core/tensor.h"

namespace tiebreak {

// Each allows all that those before it do.
enum class LayoutLimit : uint8_t {
  kContiguous,
  kRows,            // The last axis is contiguous, and the rows lie at one pitch.
  kNonOverlapping,  // No stride is negative, and no two elements share memory.
  kPositive,        // No stride is negative.
  kAny,
};

inline NameList NamesOf(LayoutLimit) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"contiguous", "rows", "non-overlapping", "positive", "any"});
  return kNames;
}

// What one operand may be like.
struct OperandLayout {
  bool MayOverlap() const { return !written && limit != LayoutLimit::kNonOverlapping; }

  LayoutLimit limit = LayoutLimit::kAny;
  bool written = false;  // The kernel works in place, so no two elements may share memory.
};

bool Allows(OperandLayout layout, const Tensor& tensor);
// The tensor, or if need be a copy with strides that are allowed. Rows then lie `gap` apart.
Tensor WithinLayout(OperandLayout layout, const Tensor& tensor, int64_t gap = 1);

}  // namespace tiebreak
