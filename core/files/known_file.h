// The file in which the owners of kernels list the faults that should not fail a run.
#pragma once

#include <string>
#include <vector>

#include "core/case.h"
#include "core/files/json.h"

namespace tiebreak {

// docs/findings.md gives the keys. Any but the signature and the case may be empty. The key of the
// fault is worked out from the case on each run, so a file outlives changes to how keys are made.
struct KnownFinding {
  std::string kernel;  // An item of the file that lists several kernels is an entry for each.
  std::string signature;
  std::string note;
  Json rule;
  Json when;
  std::string origin;
  bool intermittent = false;
  bool minimal = true;
  Scenario scenario;

  size_t item = 0;             // Its place in the file.
  int tries = 1;               // Its fault is gone if the case passes this many times.
  bool may_be_memory = false;  // Its origin is a wrong value that may now show as a memory fault.
};

std::vector<KnownFinding> ParseKnownFindings(const Json& json, const Path& folder);
std::vector<KnownFinding> ReadKnownFindings(const Path& path);

struct KnownEdit {
  std::vector<KnownFinding> dropped;
  std::vector<KnownFinding> added;
};

// Applies the edit to what the file holds by now, as another run may have changed it. All other
// text stays as it is, and a file that needs no change is not written. Gives the number of items.
size_t EditKnownFindings(const Path& path, const KnownEdit& edit);

}  // namespace tiebreak
