#include "targets/host/child_target.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "targets/host/activity.h"
#include "targets/host/clock.h"
#include "targets/host/output.h"

namespace tiebreak {
namespace {

// In timeouts: how long a call may go on past its limit, so that compiling does not look like a
// hang. A worker's first call of an operator and type is the likeliest to compile. The clock also
// stops, up to kMostBuilding, while the worker takes new memory or runs a program, as compilers and
// tuners do.
constexpr double kGrace = 10;
constexpr double kGraceForNewType = 40;
constexpr double kMostBuilding = 200;
// Between looks at a call that has not ended.
constexpr double kLookSeconds = 0.1;

// Measures a call, less the time in which it shows signs of building.
class CallClock {
 public:
  CallClock(const Child& child, double most_building)
      : child_(child), watch_(child.pid()), building_left_(most_building) {}

  double seconds() const { return seconds_; }

  // Whether a message, or the child's death, came before the clock passed `limit`.
  bool Await(double limit) {
    while (!child_.Await(std::min(kLookSeconds, limit / 2))) {
      if (child_.pid() == 0) continue;
      const double passed = Now() - last_look_;
      last_look_ += passed;
      if (watch_.Building() && building_left_ > 0) {
        building_left_ -= passed;
      } else {
        seconds_ += passed;
        if (seconds_ > limit) return false;
      }
    }
    return true;
  }

 private:
  const Child& child_;
  BuildWatch watch_;
  double building_left_;
  double last_look_ = Now();
  double seconds_ = 0;
};

}  // namespace

void ChildTarget::Reset() {
  child_.reset();
  called_ = {};
}

Child& ChildTarget::Running() {
  if (!child_) child_ = Start();
  return *child_;
}

double ChildTarget::GraceFor(const Case& c) const {
  if (repeating_) return 0;
  const bool new_type = !called_[static_cast<size_t>(c.op)].Has(ValueType(c));
  const bool precompiled = !abilities().interpreted && abilities().compiles == Compiles::kNever;
  const double timeouts = hung_ || precompiled ? Timeout::kGraceOnceHung
                          : new_type           ? kGraceForNewType
                                               : kGrace;
  return std::min(timeouts * timeout_.seconds, timeout_.most_grace);
}

Outcome ChildTarget::Compute(const Case& c) {
  late_ = repeating_ = false;
  Outcome outcome = Call(c);
  if (!late_ || outcome.status >= Status::kMemoryFault) return outcome;
  // A build or a stall is over now. A call that is slow in itself is slow again.
  repeating_ = true;
  Outcome repeated = Call(c);
  return repeated.status >= Status::kMemoryFault ? std::move(repeated) : std::move(outcome);
}

Outcome ChildTarget::Exchange(const Case& c, const Json& request, const Reader& read) {
  Child& child = Running();
  const double limit = TimeLimitOf(c);
  const double grace = GraceFor(c);
  called_[static_cast<size_t>(c.op)].Add(ValueType(c));
  CallClock clock(child, kMostBuilding * timeout_.seconds);
  Send(child.socket(), CompactJson(request));
  std::optional<Outcome> outcome;
  while (!outcome) {
    if (!clock.Await(limit + grace)) {
      hung_ = true;
      outcome = Outcome::Without(Status::kTimedOut,
                                 Cat("no answer came in ", std::lround(std::ceil(limit)), " s"));
    } else if (const std::optional<std::string> message = Receive(child.socket())) {
      outcome = read(Json::parse(*message));
      if (outcome) Relay(child.TakeOutput());
    } else {
      outcome = child.ExitOutcome();
      Reset();
    }
  }
  late_ |= clock.seconds() > limit;
  if (outcome->status > Status::kMemoryFault) Reset();
  return std::move(*outcome);
}

}  // namespace tiebreak
