// Calls that a kernel has answered. Where it takes less than its domain says, calls that are made
// from these are likelier to be answered too.
#pragma once

#include <array>

#include "fuzz/plan/plan.h"

namespace tiebreak {

// Plain data, so that a worker can keep it in shared memory.
class Answered {
 public:
  bool empty() const { return count_ == 0; }
  // Of the recent valid calls.
  double DeclinedShare() const { return declined_share_; }

  // Of a valid call that was either answered or declined.
  void Record(const Plan& plan, const Recipe& recipe, Facts& facts, bool answered);
  // One of the answered calls on other values. If `sizes` are given it is grown to them, in
  // multiples of its own. There must be one.
  Recipe Like(const Usage& usage, std::optional<Sizes> sizes, Draw& draw) const;

 private:
  struct Example {
    Recipe recipe;  // Its type, attributes and layouts are pinned.
    Sizes sizes;
  };

  std::array<Example, 16> examples_;  // A ring.
  size_t count_ = 0;
  double declined_share_ = 0;
};

}  // namespace tiebreak
