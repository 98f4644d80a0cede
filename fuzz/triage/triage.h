// Groups failures by fault, and excuses those of known faults.
//
// A failure that no finding covers is shrunk, and then has the key of an old finding or makes a new
// one. A covered failure may still be of another fault. So its call is made again without what the
// covering findings need, and it is shrunk too, for work in proportion to the search's.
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
  double work = HUGE_VAL;  // The modelled seconds of the search so far.
  int64_t calls = 0;       // Made so far.
};

// Of a replay on the group. `finding` must outlive it.
Observation ObservationOf(const Finding& finding, const TargetGroup& group);

class Triage {
 public:
  struct Settings {
    Budget budget;
    Path out;  // Where cases are saved; empty for nowhere.
    std::function<void(const Finding&)> found = [](const Finding&) {};  // Once for each new fault.
  };

  // The group's members must be in processes of their own.
  Triage(const TargetGroup& group, const Profile& profile, Settings settings)
      : group_(group), profile_(profile), settings_(std::move(settings)) {}

  // Failures that show the fault of this known finding are excused.
  void Expect(Finding known);
  // The number of the finding that it is or is likely to be; nothing for a call that was only
  // slow or stalled.
  std::optional<size_t> Handle(const Observation& failure);
  // From now on, only a failure that no finding covers is shrunk.
  void WindDown() { winding_down_ = true; }
  // After a call that was slow or stalled. If that keeps happening, it is a finding instead.
  void DoubleTimeout();

  double timeout() const { return settings_.budget.timeout; }
  const Finding& operator[](size_t number) const { return findings_.at(number); }
  std::vector<Finding> findings() const;
  bool Has(Kind kind) const;
  // Failures that a new finding covers, but that were not shrunk to see whether they are its own.
  int64_t untraced() const { return untraced_; }

 private:
  using Positions = std::vector<size_t>;
  // Failures that look alike before shrinking: the findings that cover them, their symptom and
  // their class of size.
  using Likeness = std::tuple<Positions, Kind, std::string, int>;

  Target& MemberOf(const Finding& finding) const;
  Positions Covering(const Cause& cause, bool unsteady, Target& target,
                     const std::function<Case()>& call,
                     const std::function<Outcome()>& answer) const;
  Positions Covering(const Finding& shown, const Cause& cause) const;
  bool LegalWith(std::vector<Explanation> changes, Target& target, const Case& c,
                 const Outcome& answer) const;
  bool Slides(const Finding& from, const Finding& to) const;
  std::optional<size_t> WithKeyOf(const Finding& shrunk, const Positions& covering) const;
  std::optional<size_t> Likeliest(const Positions& covering, const Symptom& symptom) const;
  const Finding* UnsteadyLike(const Cause& cause, const Target& member) const;
  Diagnosis DiagnosisOn(Target& target, const Positions& covering) const;
  Traits NeedsOf(const Positions& covering) const;
  std::optional<Finding> Remainder(const Case& call, Positions covering, Traits removed,
                                   Diagnosis& diagnosis) const;
  bool TraceRemainder(const Observation& failure, const Case& call, Positions covering);
  std::optional<size_t> Trace(const Observation& failure, const Scenario& scenario);
  std::optional<size_t> TraceSteady(Finding first, const Positions& covering, Diagnosis& diagnosis);
  std::optional<Finding> Unsteady(const Observation& failure, const Scenario& scenario,
                                  Diagnosis& diagnosis) const;
  size_t File(Finding finding, Diagnosis& diagnosis);
  std::optional<size_t> Absorb(Finding& finding);
  size_t Count(size_t position, DType dtype, bool traced);

  const TargetGroup& group_;
  const Profile& profile_;
  Settings settings_;
  // Modelled seconds on shrinking failures, and their remainders, by class of size.
  std::array<double, kSizeClasses> work_{};
  std::array<double, kSizeClasses> remainder_work_{};
  size_t next_ = 0;
  int doublings_ = 0;
  bool winding_down_ = false;
  int64_t untraced_ = 0;
  std::map<Likeness, size_t> last_traced_;
  std::map<size_t, Finding> findings_;  // A number stays when other findings are merged.
};

// Writes the finding's case into `out`, named after its signature. No other case is overwritten.
void Save(Finding& finding, const Path& out);

}  // namespace tiebreak
