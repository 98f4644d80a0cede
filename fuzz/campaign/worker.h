// A worker is a process that runs the plans, the sweep and then libFuzzer, and tells its supervisor
// of each failure. All that must outlive a crash is in its state, in shared memory.
#pragma once

#include <array>
#include <atomic>
#include <bitset>
#include <cstdint>

#include "fuzz/campaign/meter.h"
#include "fuzz/campaign/settings.h"
#include "fuzz/campaign/sweep.h"
#include "fuzz/campaign/tally.h"
#include "fuzz/plan/planner.h"
#include "fuzz/triage/when.h"
#include "targets/host/clock.h"

namespace tiebreak {

// A failure as the worker saw it. The supervisor makes the case again from its recipe.
struct Failure {
  static constexpr size_t kRemembered = 12;

  const Recipe& recipe() const { return recent[(runs - 1) % kRemembered]; }
  void SetFault(const Fault& fault);

  std::array<Recipe, kRemembered> recent;  // A ring of the latest cases run.
  size_t runs = 0;
  int law = -1;       // The position in AllLaws() of the one being checked, if any.
  size_t member = 0;  // Of the group.
  Cause cause;
  std::array<char, 32> broke{};
  std::array<char, 240> detail{};
  double seconds = 0;  // Into the run.
  double work = 0;     // The modelled seconds of the calls so far.
  int64_t calls = 0;
};

// By their places in a group. Any past the last place is in no set.
using MemberSet = std::bitset<256>;

// A crash, hang or memory fault that has been found. Cases like it are rationed.
struct CostlyFault {
  size_t finding = 0;  // Its position among the findings.
  Cause cause;
  When when;
  MemberSet members;      // Those that it is a fault of.
  uint64_t harmless = 0;  // A bit for each rank and class of size in which such a case last passed.
};

struct WorkerState {
  // Notes in a failure how far the run has come.
  void Stamp(Failure& failure) const;

  struct Step {
    enum class Origin : uint8_t { kPlan, kSweep, kSearch };
    Op op;
    Origin origin;
    double start;  // On the meter.
  };

  // The worker writes these.
  std::atomic<bool> started;
  std::atomic<bool> finished;
  bool gave_up = false;               // Too few cases are compared to reach the count.
  std::atomic<double> call_deadline;  // On Now()'s clock; 0 between calls to the target.
  std::atomic<bool> waiting;  // For a target in its own process, which keeps the time itself.
  Meter meter;
  int64_t attempts = 0;       // Cases made, whether or not they were compared.
  int64_t last_compared = 0;  // The attempt that was.
  int64_t failed = 0;         // Attempts that failed, or were avoided as likely to.
  Tally tally;
  std::array<PlanProgress, kOpCount> plans;
  std::array<Sweep, kOpCount> sweeps;
  std::array<double, kOpCount> modelled{};  // The seconds that each operator's calls should take.
  std::optional<Step> step;                 // The latest, until its time has been charged.
  Failure current;
  // For each sort of invalid call that has failed an assertion, how many have been drawn since.
  std::array<int64_t, 4096> asserting{};
  double resume_at = 0;  // On the meter: when cases like those in `costly` may run again.

  // The supervisor writes these, while the worker waits for it or is dead.
  std::atomic<double> timeout;
  double most_grace = 0;
  Ops isolated;  // These have taken a worker down, so they now run in a process of their own.
  std::array<CostlyFault, 64> costly;  // The worker keeps their `harmless`.
  size_t costly_count = 0;
  Ops with_known_faults;
  int restarts = 0;
};

// Each operator's plan is one job's alone.
inline int PlanningJob(Op op, int jobs) { return static_cast<int>(op) % jobs; }

// Never returns. Sends each Failure over `socket`, and after a costly one waits for a reply.
[[noreturn]] void RunWorker(const TargetFactory& open, const Scope& scope,
                            const std::vector<Plan>& plans, const RunSettings& settings, int job,
                            WorkerState& shared, int socket);

}  // namespace tiebreak
