// A worker is a process that runs the sweep and then libFuzzer, and tells its supervisor of each
// failure. All that must outlive a crash is in its state, in shared memory.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "fuzz/campaign/meter.h"
#include "fuzz/campaign/plan.h"
#include "fuzz/campaign/sweep.h"
#include "fuzz/campaign/tally.h"
#include "fuzz/triage/cause.h"
#include "targets/host/clock.h"

namespace tiebreak {

// A failure as the worker saw it. The supervisor makes the case again from its recipe.
struct Failure {
  static constexpr size_t kRemembered = 12;

  const Recipe& recipe() const { return recent[(runs - 1) % kRemembered]; }
  // Whether the target's process was lost, which makes the failure slow to meet again.
  bool Costly() const { return cause.kind >= Kind::kMemory; }

  std::array<Recipe, kRemembered> recent;  // A ring of the latest cases run.
  size_t runs = 0;
  int law = -1;       // The position in AllLaws() of the one being checked, if any.
  size_t member = 0;  // Of the group.
  Cause cause;
  std::array<char, 240> detail{};
  double seconds = 0;  // Into the run.
  int64_t cases = 0;
};

struct WorkerState {
  // The worker writes these.
  std::atomic<bool> started;
  std::atomic<bool> finished;
  std::atomic<double> call_deadline;  // On Now()'s clock; 0 between calls to the target.
  Meter meter;
  int64_t attempts = 0;  // Cases made, whether or not they were compared.
  Tally tally;
  Sweep::Progress sweep;
  Failure current;
  double resume_at = 0;  // On the meter: when cases like those in `costly` may run again.

  // The supervisor writes these, while the worker waits for it or is dead.
  std::atomic<double> timeout;
  Ops isolated;  // These have taken a worker down, so they now run in a process of their own.
  std::array<Cause, 64> costly;
  size_t costly_count = 0;
  int restarts = 0;
};

// Never returns. Sends each Failure over `socket`, and after a costly one waits for a reply.
[[noreturn]] void RunWorker(const TargetFactory& open, const Scope& scope, const Plan& plan,
                            int job, WorkerState& shared, int socket);

}  // namespace tiebreak
