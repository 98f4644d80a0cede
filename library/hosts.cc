#include "library/hosts.h"

#include <sys/time.h>

#include <atomic>
#include <cmath>
#include <csignal>
#include <utility>

#include "library/own_process.h"
#include "targets/host/shared_memory.h"
#include "targets/host/system.h"

namespace tiebreak {
namespace {

// In timeouts. A fork is given up before its supervisor would call it hung.
constexpr double kStallInFork = 0.6;
constexpr double kStallInOwnProcess = 3;

constexpr const char* kNoForks =
    "Warning: a kernel needs threads that this test has started, so it ran in the test's own "
    "process, where a crash would end the test. Start them inside the kernel to avoid that.\n";

// Set in the forks of a watched attempt.
std::atomic<bool>* stalled = nullptr;

// Sets `stalled` if a call takes too long.
class Watched : public Target {
 public:
  Watched(std::unique_ptr<Target> inner, double seconds)
      : Target(inner->name(), inner->abilities()), inner_(std::move(inner)), seconds_(seconds) {}

  Outcome RunOwnFunction(const Case& c) override {
    return Timed(c, [&] { return inner_->RunOwnFunction(c); });
  }

 private:
  Outcome Compute(const Case& c) override {
    return Timed(c, [&] { return inner_->Run(c); });
  }

  Outcome Timed(const Case& c, const std::function<Outcome()>& call) const {
    SetAlarm(TimeLimit(seconds_, c.ElementTotal()));
    Outcome outcome = call();
    SetAlarm(0);
    return outcome;
  }

  static void SetAlarm(double seconds) {
    itimerval timer{};
    timer.it_value.tv_sec = static_cast<time_t>(seconds);
    timer.it_value.tv_usec = static_cast<suseconds_t>(1e6 * (seconds - std::floor(seconds)));
    setitimer(ITIMER_REAL, &timer, nullptr);
  }

  std::unique_ptr<Target> inner_;
  double seconds_;
};

// Nothing, if a call stalled.
std::optional<Attempted> InWatchedForks(const Request& request, double seconds) {
  const std::shared_ptr<std::atomic<bool>> flag = MakeShared<std::atomic<bool>>();
  Attempt attempt(request, [&](std::vector<TargetFactory> parts) {
    stalled = flag.get();
    std::signal(SIGALRM, [](int) { *stalled = true; });
    for (TargetFactory& part : parts) {
      part = [open = part, seconds] {
        TargetGroup group = open();
        for (auto& member : group) member = std::make_unique<Watched>(std::move(member), seconds);
        return group;
      };
    }
    return parts;
  });
  return attempt.Wait([&] { return flag->load(); });
}

}  // namespace

Attempted RunCheck(const Request& request) {
  if (!request.isolate) return *InOwnProcess(request, HUGE_VAL);
  StopIdleThreads();
  if (ThreadCount() > 1) {
    const double timeout = request.timeout > 0 ? request.timeout : Abilities().timeout;
    if (auto done = InWatchedForks(request, kStallInFork * timeout)) return *done;
    if (auto done = InOwnProcess(request, kStallInOwnProcess * timeout))
      return {done->text + kNoForks, done->report};
  }
  return *Attempt(request, std::identity()).Wait([] { return false; });
}

}  // namespace tiebreak
