// Cuts pieces out of a case so that its operands still fit and its indices still point at the same
// elements. The case must not be malformed.
#pragma once

#include <optional>
#include <vector>

#include "core/case.h"

namespace tiebreak {

// Axes that must be cut together.
struct Link {
  static constexpr int64_t kNone = -1;

  Dims operand_axes;          // One for each operand, or kNone.
  int64_t data_axis = kNone;  // The axis of x, or of the attribute `shape` if there is one.
};

// Links of indices alone come first.
std::vector<Link> LinksOf(const Case& c);
int64_t ExtentOf(const Case& c, const Link& link);

// Without `count` positions from `first` on. At least one must remain. Nothing, if a pooling window
// no longer fits.
std::optional<Case> Remove(const Case& c, const Link& link, int64_t first, int64_t count);
// Without an axis of extent 1, if the operator can do without it.
std::optional<Case> DropAxis(const Case& c, const Link& link);
// Fits the operands of sample and desample to a changed window, keeping their leading parts.
std::optional<Case> RefitPooled(Case c);

}  // namespace tiebreak
