// Groups failures by fault. A few are shrunk, and compared with the findings so far; the rest are
// counted with the last one like them that was.
#pragma once

#include <functional>
#include <map>
#include <tuple>
#include <vector>

#include "fuzz/triage/diagnosis.h"

namespace tiebreak {

// One failure, as it was first seen.
struct Observation {
  Cause cause;
  Fault fault;
  size_t member = 0;  // Of the group.
  // Most failures are only counted, so these are made when they are needed.
  std::function<Scenario()> scenario;
  std::function<std::vector<Case>()> earlier_calls = [] { return std::vector<Case>(); };
  double seconds = 0;  // Spent on finding failures so far; shrinking gets a share of that.
  int64_t calls = 0;   // Made so far.
};

class Triage {
 public:
  struct Settings {
    Budget budget;
    double shrink_seconds = 10;  // For a new kind of failure.
    Path out;                    // Where cases are saved; empty for nowhere.
    int64_t doubts = 0;  // So many failures of each sort are shrunk before any is excused unseen.
    std::function<void(const Finding&)> found = [](const Finding&) {};  // Once for each new fault.
  };

  // The group's members must be in processes of their own.
  Triage(const TargetGroup& group, const Profile& profile, Settings settings)
      : group_(group), profile_(profile), settings_(std::move(settings)) {}

  // Failures that show the fault of this known finding are counted under it.
  void Expect(Finding known);
  // The position of the finding that it was put down to; nothing for a call that was only slow or
  // stalled.
  std::optional<size_t> Handle(const Observation& failure);
  // From now on, only a failure unlike any finding is shrunk, and briefly.
  void WindDown() { winding_down_ = true; }
  // After a call that was slow or stalled. If that keeps happening, it is a finding instead.
  void DoubleTimeout();

  double timeout() const { return settings_.budget.timeout; }
  const std::vector<Finding>& findings() const { return findings_; }
  // The same, with those joined that a later and simpler case showed to be one fault.
  std::vector<Finding> Distinct() const;

 private:
  // Failures that look alike before shrinking.
  using Fingerprint = std::tuple<Op, Kind, uint64_t, DType, int, size_t>;
  struct Bucket {
    int64_t count = 0;
    int64_t next_sample = 1;
    std::optional<size_t> finding;
  };

  std::optional<size_t> Explaining(const Cause& cause) const;
  std::optional<size_t> Existing(const Finding& finding) const;
  // `first` says that no failure like it has been put down to anything.
  std::optional<size_t> Investigate(const Observation& failure, bool first);
  std::optional<Finding> Unrepeated(const Observation& failure, Scenario scenario,
                                    Diagnosis& diagnosis, double seconds) const;
  Diagnosis DiagnosisOn(Target& target, Op op) const;
  size_t Add(Finding finding, Diagnosis& diagnosis);
  void Merge(size_t into, Finding finding, Diagnosis& diagnosis);
  void Complete(Finding& finding, Diagnosis& diagnosis) const;

  const TargetGroup& group_;
  const Profile& profile_;
  Settings settings_;
  double sampling_seconds_ = 0;
  int doublings_ = 0;
  bool winding_down_ = false;
  std::map<Fingerprint, Bucket> buckets_;
  std::vector<Finding> findings_;
};

// Writes the finding's case into `out`, named after its signature. No other case is overwritten.
void Save(Finding& finding, const Path& out);

}  // namespace tiebreak
