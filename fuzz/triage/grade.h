// How firm the case against a target is.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "fuzz/triage/finding.h"
#include "reference/profile.h"

namespace tiebreak {

enum class Grade : uint8_t {
  kPromise,      // It breaks what the target has put in writing.
  kConsistency,  // Nothing is promised for its input, but no reading allows its answer.
};

inline NameList NamesOf(Grade) {
  static constexpr auto kNames = std::to_array<std::string_view>({"promise", "consistency"});
  return kNames;
}

struct Grading {
  Grade grade;
  Citation citation;  // The promise, or else the entry that makes none.
};

// An error in the adapter's own code has no grade.
std::optional<Grading> GradeOf(const Finding& finding, const Profile& profile);

}  // namespace tiebreak
