// The file in which a target's owner lists the faults that should not fail a run.
#pragma once

#include <string>
#include <vector>

#include "core/case.h"
#include "core/files/json.h"

namespace tiebreak {

// What came of a fixed list of cases: "p" for each that passed, "f" for each that failed, and
// "-" for the rest. `digest` is of those cases, so that no other list is mistaken for them.
struct Record {
  std::string digest;
  std::string outcomes;
};

// The case identifies the fault. Its signature is worked out anew on each run, so a file outlives
// changes to how signatures are spelt.
struct KnownFinding {
  std::string signature;
  std::string note;
  Scenario scenario;

  // What --accept saw. An entry may lack any of it.
  std::optional<std::string> origin;  // The kind of failure, and its OriginOf.
  bool intermittent = false;
  bool minimal = true;
  Record nearby;
  Record sample;
};

std::vector<KnownFinding> ParseKnownFindings(const Json& json, const Path& folder);
std::vector<KnownFinding> ReadKnownFindings(const Path& path);
void WriteKnownFindings(const Path& path, const std::vector<KnownFinding>& entries);

}  // namespace tiebreak
