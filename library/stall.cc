#include "library/stall.h"

#include <sys/time.h>

#include <atomic>
#include <cmath>
#include <csignal>
#include <utility>

#include "core/files/case_file.h"
#include "targets/host/clock.h"
#include "targets/host/shared_memory.h"

namespace tiebreak {
namespace {

constexpr double kSecondsToWrite = 5;

// Shared by all the processes of an attempt.
struct Alarm {
  std::atomic<double> rang_at = HUGE_VAL;
  std::atomic<bool> written = false;
  size_t part = 0;
  size_t member = 0;
};

// What each of those processes knows for itself.
struct {
  Alarm* alarm = nullptr;
  const Path* file = nullptr;
  size_t part = 0;
  size_t member = 0;
  const Case* call = nullptr;
} watch;

// Writing is not safe in a handler. But this process is about to be killed, and is not waited for
// long.
void OnAlarm(int /*signal*/) {
  if (double silent = HUGE_VAL; !watch.alarm->rang_at.compare_exchange_strong(silent, Now()))
    return;
  watch.alarm->part = watch.part;
  watch.alarm->member = watch.member;
  WriteCaseFile(*watch.file, {*watch.call});
  watch.alarm->written = true;
}

void SetAlarm(double seconds) {
  itimerval timer{};
  timer.it_value.tv_sec = static_cast<time_t>(seconds);
  timer.it_value.tv_usec = static_cast<suseconds_t>(1e6 * (seconds - std::floor(seconds)));
  setitimer(ITIMER_REAL, &timer, nullptr);
}

class Watched : public Target {
 public:
  Watched(std::unique_ptr<Target> inner, size_t part, size_t member, double seconds)
      : Target(inner->name(), inner->abilities()),
        inner_(std::move(inner)),
        part_(part),
        member_(member),
        seconds_(seconds) {}

  Outcome RunOwnFunction(const Case& c) override { return Timed(c, &Target::RunOwnFunction); }

 private:
  Outcome Compute(const Case& c) override { return Timed(c, &Target::Run); }

  Outcome Timed(const Case& c, Outcome (Target::*run)(const Case&)) const {
    watch.part = part_;
    watch.member = member_;
    watch.call = &c;
    SetAlarm(TimeLimit(seconds_, c.ElementTotal()));
    Outcome outcome = (*inner_.*run)(c);
    SetAlarm(0);
    return outcome;
  }

  std::unique_ptr<Target> inner_;
  size_t part_;
  size_t member_;
  double seconds_;
};

}  // namespace

std::optional<Attempted> InForksUntilStall(const Request& request, double seconds,
                                           std::optional<Stall>& stall) {
  const std::shared_ptr<Alarm> alarm = MakeShared<Alarm>();
  const ScratchFolder scratch;
  const Path file = scratch.path() / "stalled.json";
  Attempt attempt(request, [&](std::unique_ptr<Target> inner, size_t part, size_t member) {
    watch = {alarm.get(), &file};
    std::signal(SIGALRM, OnAlarm);  // NOLINT(bugprone-signal-handler)
    return std::make_unique<Watched>(std::move(inner), part, member, seconds);
  });
  std::optional<Attempted> done =
      attempt.Wait([&] { return alarm->written || Now() > alarm->rang_at + kSecondsToWrite; });
  if (!done && alarm->written) stall = {alarm->part, alarm->member, ReadCaseFile(file).call};
  return done;
}

}  // namespace tiebreak
