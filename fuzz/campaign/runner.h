// Makes one worker's calls: has each judged, counts it, checks laws on it, and tells the supervisor
// of any failure.
#pragma once

#include <map>
#include <vector>

#include "fuzz/campaign/worker.h"

namespace tiebreak {

class Runner {
 public:
  Runner(const TargetFactory& open, const Scope& scope, const RunSettings& settings,
         WorkerState& shared, int socket);

  // Whether a call is too like a crash or a hang that has had its share of the time.
  bool Avoids(const Case& c, Trial& trial);
  // Whether an invalid call is like one that has failed an assertion. That is a right refusal, but
  // each costs a new process, so only a few of a sort are made.
  bool SparesRestart(const Case& c, Trial& trial);
  // Counts the work of a call that is not made.
  void Skip(const Case& c, Trial& trial);
  // `recipe` decodes to `c`.
  Verdict Run(const Recipe& recipe, const Case& c, Trial& trial);
  // Those that are due, on the case that has just passed.
  void CheckLaws(const Case& c);
  void CloseTargets();

 private:
  const TargetGroup& GroupFor(Op op) const { return shared_.isolated.Has(op) ? isolated_ : group_; }
  template <class Use>
  std::invoke_result_t<Use, Target&> Watched(const Case& c, size_t member, const Use& use);
  // Whether crashes and hangs have had their share of the time for now.
  bool Rationing() const { return shared_.meter.Spent() < shared_.resume_at; }
  Verdict RunMembers(const Case& c, Trial& trial, const MemberSet& spared,
                     std::map<size_t, Verdict>& failures);
  std::vector<CostlyFault*> RisksOf(const Case& c, Trial& trial) const;
  int64_t& AssertingLike(const Case& c, const Judge& judge) const;
  void Charge(const Case& c, const Judge& judge);
  void Tell(const Cause& cause, const Fault& fault, double start);

  const Scope& scope_;
  const RunSettings& settings_;
  WorkerState& shared_;
  int socket_;
  TargetGroup group_;
  TargetGroup isolated_;
};

}  // namespace tiebreak
