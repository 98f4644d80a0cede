// One fault of a target, with the smallest case that shows it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/files/files.h"
#include "fuzz/triage/cause.h"

namespace tiebreak {

struct Finding {
  Scenario scenario;
  Cause cause;
  Fault fault;
  Outcome actual;
  std::optional<Tensors> expected;    // The file's, or else a model answer. None means an error.
  std::string target;                 // The member of the group that was shrunk on.
  std::vector<std::string> failing;   // Members that fail on the case ...
  std::vector<std::string> agreeing;  // ... and those that get it right.

  std::string threshold;   // The size that it needs, in words; may be empty.
  bool minimal = false;    // Shrinking ran to its end.
  int failed_replays = 1;  // Of `replays`, each in a fresh process.
  int replays = 1;

  int64_t count = 1;  // Failures put down to this cause.
  DTypes types;       // Theirs.
  bool known = false;
  Path file;
  Path recording;  // The ONNX folder to replay instead, if the answer was recorded there.
};

}  // namespace tiebreak
