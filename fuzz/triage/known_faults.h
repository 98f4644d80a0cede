// Applies a known-findings file to one target.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/files/known_file.h"
#include "fuzz/triage/diagnosis.h"

namespace tiebreak {

class KnownFaults {
 public:
  // Replays each entry. The members of the group must be in processes of their own.
  KnownFaults(std::vector<KnownFinding> entries, const TargetGroup& group, const Profile& profile,
              double timeout);

  // One for each entry that still excuses its fault.
  const std::vector<Finding>& live() const { return live_; }
  // The signatures of those that now pass.
  std::vector<std::string> Stale() const;
  // Those of live entries whose record is of other cases than this target and release give.
  const std::vector<std::string>& outdated() const { return outdated_; }

  // Cases that fail now, though they passed or failed otherwise when an entry was accepted. There
  // is at most one for each of `ops`, and none where `found` has a new finding for it.
  std::vector<Finding> Regressions(const std::vector<Finding>& found, Ops ops);

  // Entries for the new findings.
  std::vector<KnownFinding> Accept(const std::vector<Finding>& found);
  // What the file should hold, given what it holds by now: another run may have changed it.
  std::vector<KnownFinding> Updated(std::vector<KnownFinding> stored,
                                    const std::vector<KnownFinding>& accepted) const;

 private:
  enum class State : uint8_t { kLive, kStale, kChanged, kNotRun };

  State Check(KnownFinding& entry);
  Diagnosis DiagnosisOn(Target& member);
  std::optional<Finding> Try(const Scenario& scenario, bool& judged);
  const std::vector<Case>& Sample(Op op);
  Record RecordOf(const std::vector<Case>& cases);
  std::optional<Finding> Regression(const std::vector<Case>& cases, const Record& record);

  std::vector<KnownFinding> entries_;
  std::vector<State> states_;
  const TargetGroup& group_;
  const Profile& profile_;
  double timeout_;
  Meter meter_{false};
  std::map<Op, std::vector<Case>> samples_;
  std::vector<Finding> live_;
  std::vector<Finding> changed_;
  std::vector<std::string> outdated_;
};

}  // namespace tiebreak
