// Calls of a kernel that is declared with `before` or `reference`, in any language.
#pragma once

#include <utility>

#include "targets/target.h"

namespace tiebreak {

// Whatever went wrong in that function, the kernel is not to blame.
inline Outcome OfOwnFunction(Meaning meaning, Outcome outcome) {
  if (outcome.answered()) return outcome;
  const bool declined = outcome.untried() || outcome.status == Status::kRefused;
  outcome.status = declined ? Status::kSkipped : Status::kError;
  outcome.message = Cat("in `", meaning, "`: ", outcome.message);
  return outcome;
}

// Runs the target's own function, if it has one, and then `call_kernel(restated, expected)`.
Outcome AfterOwnFunction(Target& target, const Case& c, const auto& call_kernel) {
  const Meaning meaning = target.abilities()[c.op].meaning;
  Tensors restated;
  Tensors expected;
  if (meaning != Meaning::kOperator) {
    Outcome own = target.RunOwnFunction(c);
    if (!own.answered()) return own;
    (meaning == Meaning::kBefore ? restated : expected) = std::move(own.results);
  }
  Outcome outcome = call_kernel(restated, expected);
  outcome.restated = std::move(restated);
  outcome.expected = std::move(expected);
  return outcome;
}

}  // namespace tiebreak
