// How a target fails, apart from the case that it fails on. Shrinking holds this fixed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "reference/judge/verdict.h"

namespace tiebreak {

// What tells failures of one kind apart: the broken rule, an index out of range, the type of an
// exception, or the sort of memory fault. Empty for an answer that is simply wrong.
std::string OriginOf(const Verdict& verdict);

// Plain data.
struct Symptom {
  static Symptom Of(const Verdict& verdict);

  // The same origin, or an index that is off by the same amount.
  bool Matches(const Symptom& other) const {
    return kind == other.kind && (origin == other.origin || (offset && offset == other.offset));
  }
  // Unlike an index, a wrong value has no offset to show that it is the same one, where the values
  // around it make it break another rule.
  bool MayBeRenamed(const Symptom& other) const {
    return kind == Kind::kWrongValue && other.kind == kind && !offset && !other.offset;
  }
  bool Broke(Rule rule) const;
  // Whether the target's process was lost, which makes the failure slow to meet again.
  bool Costly() const { return kind >= Kind::kMemory; }

  Kind kind = Kind::kWrongValue;
  uint64_t origin = 0;            // A hash.
  std::optional<int64_t> offset;  // See Fault.
};

}  // namespace tiebreak
