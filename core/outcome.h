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
  kSkipped,      // The machine had no room for it, or the test skipped it; likewise.
  kError,        // A mistake in the code that calls the kernel, which says nothing about the case.
  kMemoryFault,
  kAsserted,  // A failed assertion ended the process: a refusal if one is legal, and else a crash.
  kCrashed,
  kTimedOut,
};

inline constexpr const char* kGuardHit = "an access outside the buffers hit a guard page";
inline constexpr const char* kChangedOperand = "an operand was changed";
inline constexpr const char* kWrittenBesideOperand = "memory beside an operand was written";
inline constexpr const char* kUnwrittenResult = "part of the result was never written";

struct Outcome {
  Status status = Status::kAnswered;
  Tensors results;  // In the order of the operator table.
  std::string message;
  std::string exception;  // The type of one that an adapter raised ...
  std::string traceback;  // ... and, for an error, where.
  // Each of these is empty unless the kernel's declaration asks for it.
  Tensors restated;  // The operands that its `before` made of the case's.
  Tensors expected;  // The results of its own `reference`.
  // A gradient for the first result, then what each operand got of it; then, if that differs, what
  // each got of the same gradient with gaps between its elements.
  Tensors backward;

  static Outcome Answer(Tensors results) { return {Status::kAnswered, std::move(results), {}}; }
  static Outcome Without(Status status, std::string message) {
    return {status, {}, std::move(message)};
  }
  static Outcome Unsupported(std::string what) {
    return Without(Status::kUnsupported, std::move(what));
  }
  bool answered() const { return status == Status::kAnswered; }
  // Whether the target did not try the call, so that there is nothing to judge.
  bool untried() const { return status == Status::kUnsupported || status == Status::kSkipped; }
};

}  // namespace tiebreak
