// What the judge makes of one outcome.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "reference/rules.h"

namespace tiebreak {

enum class Kind : uint8_t {
  kWrongValue,
  kWrongShape,
  kLaw,
  kRejected,
  kAccepted,
  kMemory,
  kCrash,
  kTimeout,
};

inline NameList NamesOf(Kind) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"wrong-value", "wrong-shape", "law", "rejected", "accepted", "memory", "crash", "timeout"});
  return kNames;
}

struct Fault {
  Kind kind = Kind::kWrongValue;
  std::string broke;      // The name of the rule or law; empty if the kind says it all.
  std::string detail;     // The same in words, with the rule's source.
  int64_t position = -1;  // The first illegal element of the result, if there is one.
};

struct Verdict {
  std::optional<Fault> fault;
  std::optional<Rule> latitude;  // The open rule that makes a difference from `strict` legal.
};

}  // namespace tiebreak
