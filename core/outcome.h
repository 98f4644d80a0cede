// What came of giving a case to a target.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "core/tensor.h"

namespace tiebreak {

enum class Status : uint8_t {
  kAnswered,
  kRefused,      // The target says that the case is invalid.
  kUnsupported,  // The target does not implement it; counted, never judged.
  kMemoryFault,
  kCrashed,
  kTimedOut,
};

inline constexpr const char* kChangedOperand = "an operand was changed";

struct Outcome {
  Status status = Status::kAnswered;
  Tensors results;  // In the order of the operator table.
  std::string message;

  static Outcome Answer(Tensors results) { return {Status::kAnswered, std::move(results), {}}; }
  static Outcome Without(Status status, std::string message) {
    return {status, {}, std::move(message)};
  }
  static Outcome Unsupported(std::string what) {
    return Without(Status::kUnsupported, std::move(what));
  }
  bool answered() const { return status == Status::kAnswered; }
};

}  // namespace tiebreak
