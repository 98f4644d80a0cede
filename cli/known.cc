#include "cli/known.h"

#include <algorithm>

#include "fuzz/triage/replay.h"

namespace tiebreak {
namespace {

// A fault of chance gets a few more tries before it is called fixed.
constexpr int kTries = 8;

}  // namespace

std::vector<Finding> CheckKnown(const std::vector<KnownFinding>& entries, const Path& file,
                                const LoadedTarget& loaded, Run& run) {
  std::vector<Finding> known;
  for (const KnownFinding& entry : entries) {
    if (!entry.scenario.before.empty()) {
      for (const auto& member : loaded.group) member->Reset();
    }
    bool compared = false;
    std::optional<Finding> finding;
    for (int i = 0; i < kTries && !finding; ++i)
      finding = FindingIn(entry.scenario, loaded.group, loaded.profile,
                          [&](const Verdict& verdict) { compared = verdict.compared(); });
    if (finding) {
      finding->file = file;
      known.push_back(std::move(*finding));
    } else if (compared) {
      run.stale.push_back(entry.signature);
    }
  }
  return known;
}

std::vector<KnownFinding> Accepted(std::vector<KnownFinding> entries, const Run& run) {
  std::erase_if(entries, [&](const KnownFinding& entry) {
    return std::ranges::count(run.stale, entry.signature) > 0;
  });
  for (const Finding& finding : run.results.findings) {
    if (!finding.known) entries.push_back({finding.cause.Signature(), "", finding.scenario});
  }
  return entries;
}

}  // namespace tiebreak
