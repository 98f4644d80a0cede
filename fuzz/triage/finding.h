// One fault of a target, with the smallest case that shows it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/files/files.h"
#include "fuzz/triage/cause.h"

namespace tiebreak {

struct Finding {
  bool intermittent() const { return failed_replays < replays; }
  // Whether how it fails depends on more than its call.
  bool unsteady() const { return intermittent() || cause.traits.Has(Trait::kEarlierCalls); }

  Scenario scenario;
  Cause cause;
  std::vector<Cause> other_forms;  // Of shrunk cases that turned out to show the same fault.
  Fault fault;
  Outcome actual;
  std::optional<Tensors> expected;    // The file's, or else a model answer. None means an error.
  std::string target;                 // The member of the group that was shrunk on.
  std::vector<std::string> failing;   // Members that fail on the case ...
  std::vector<std::string> agreeing;  // ... and those that get it right.

  std::string threshold;   // The size that it needs, in words; may be empty.
  bool surveyed = false;   // The lengths around its case have been tried.
  bool minimal = false;    // Shrinking ran to its end.
  int failed_replays = 1;  // Of `replays`, each in a fresh process.
  int replays = 1;

  int64_t count = 1;  // Failures put down to this cause.
  DTypes types;       // Theirs.
  bool known = false;
  bool sampled = false;   // It is known, with a record of which sample cases passed.
  bool replayed = false;  // The case is the user's own, and was not meant to be shrunk.
  Path file;
  std::vector<Path> more_files;  // Some other replayed inputs that show it.
  Path recording;  // The ONNX folder to replay instead, if the answer was recorded there.
};

}  // namespace tiebreak
