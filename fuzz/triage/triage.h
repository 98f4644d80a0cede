// Groups failures by cause. A few are shrunk, and the signature of the shrunk case names the group;
// the rest are counted with the last one like them that was.
#pragma once

#include <functional>
#include <map>
#include <tuple>
#include <vector>

#include "fuzz/campaign/worker.h"
#include "fuzz/triage/diagnosis.h"

namespace tiebreak {

class Triage {
 public:
  struct Hooks {
    std::function<bool()> tick;                 // Called often; true to hurry.
    std::function<void(const Finding&)> found;  // Once for each new cause.
  };

  // The group's members must be in processes of their own. Case files go into `out`.
  Triage(const TargetGroup& group, const Scope& scope, const Plan& plan, Path out, Hooks hooks);

  // Failures with the cause of this known finding are counted under it.
  void Expect(Finding known);
  // Gives the cause that it was put down to; nothing for a slow call that turned out to end.
  std::optional<Cause> Handle(const Failure& failure, double timeout);
  // From now on, only a failure unlike any finding is shrunk, and briefly.
  void WindDown() { winding_down_ = true; }

  const std::vector<Finding>& findings() const { return findings_; }

 private:
  // Failures that look alike before shrinking.
  using Fingerprint = std::tuple<Op, Kind, DType, int, size_t>;
  struct Cohort {
    int64_t count = 0;
    int64_t next_sample = 1;
    std::optional<size_t> group;
  };

  std::optional<size_t> Explaining(const Cause& cause) const;
  std::optional<size_t> Investigate(const Failure& failure, double timeout, bool unexplained);
  std::optional<size_t> Existing(const Finding& finding) const;
  size_t Add(Finding finding);

  const TargetGroup& group_;
  const Scope& scope_;
  Path out_;
  Hooks hooks_;
  Meter meter_;
  double shrink_seconds_;
  double sampling_seconds_ = 0;
  bool winding_down_ = false;
  std::map<Fingerprint, Cohort> cohorts_;
  std::vector<Finding> findings_;
};

// Writes the finding's case into `out`, named after its signature.
void Save(Finding& finding, const Path& out);

}  // namespace tiebreak
