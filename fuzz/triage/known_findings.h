// The file in which a target's owner lists the faults that should not fail a run.
#pragma once

#include <string>
#include <vector>

#include "core/case.h"
#include "core/files/json.h"

namespace tiebreak {

// The case identifies the fault. Its signature is worked out anew on each run, so a file outlives
// changes to how signatures are spelt.
struct KnownFinding {
  std::string signature;
  std::string note;
  Scenario scenario;
};

std::vector<KnownFinding> ParseKnownFindings(const Json& json, const Path& folder);
std::vector<KnownFinding> ReadKnownFindings(const Path& path);
void WriteKnownFindings(const Path& path, const std::vector<KnownFinding>& entries);

}  // namespace tiebreak
