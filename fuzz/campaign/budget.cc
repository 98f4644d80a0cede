#include "fuzz/campaign/budget.h"

#include <algorithm>
#include <cmath>

namespace tiebreak {
namespace {

constexpr double kMostAttemptsPerCase = 200;
constexpr int64_t kMostFailedWithNoneCompared = 300;
constexpr int64_t kSmallCases = 1000;
// Until it has had those, a plan gets this much of its operator's time. Where every call is slow,
// small ones are little cheaper than the plan's and find less.
constexpr double kEarlyPlanShare = 0.15;
constexpr double kEarlyPlanShareIfInterpreted = 0.75;
// A run that is bounded by count gives its plans this many modelled seconds for each case.
constexpr double kPlanSecondsPerCase = 1e-3;
// A run without bounds sweeps each operator for this many, or each type that has its own kernel.
constexpr double kSweepSeconds = 2;

}  // namespace

RunBudget::RunBudget(const RunSettings& settings, const Scope& scope, int job,
                     const WorkerState& state)
    : settings_(settings),
      scope_(scope),
      operators_(scope.ops.size()),
      interpreted_(scope.abilities.interpreted),
      case_limit_((settings.cases + settings.jobs - 1 - job) / settings.jobs),
      state_(state) {}

double RunBudget::Progress() const {
  return std::max(settings_.seconds > 0 ? state_.meter.Spent() / settings_.seconds : 0,
                  settings_.cases > 0 ? static_cast<double>(state_.tally.cases + 1) /
                                            static_cast<double>(case_limit_ + 1)
                                      : 0);
}

double RunBudget::Futility() const {
  if (settings_.seconds > 0) return 0;
  if (state_.tally.cases == 0 && state_.failed >= kMostFailedWithNoneCompared) return 1;
  if (settings_.cases == 0) return 0;
  const auto wanted = static_cast<double>(case_limit_);
  const double longest_wait = std::clamp(20 * wanted, 2000.0, 20'000.0);
  return std::max(
      static_cast<double>(state_.attempts - state_.last_compared) / longest_wait,
      static_cast<double>(state_.attempts) / (kMostAttemptsPerCase * wanted + longest_wait));
}

// Seconds on the meter for each modelled one. Sanitizers and slow kernels make it far more than 1.
double RunBudget::Slowness(Op op) const {
  const double modelled = state_.modelled[static_cast<size_t>(op)];
  return modelled > 0 ? state_.tally[op].seconds / modelled : 1;
}

bool RunBudget::NeedsSmallCases(Op op) const {
  const OpTally& tally = state_.tally[op];
  return tally.Compared() + tally.Unsupported() + tally.undefined + tally.skipped < kSmallCases;
}

double RunBudget::ForPlan(Op op) const {
  const double spent = state_.plans[static_cast<size_t>(op)].seconds;
  double left = HUGE_VAL;
  if (settings_.seconds > 0) {
    const double early = (interpreted_ ? kEarlyPlanShareIfInterpreted : kEarlyPlanShare) *
                         settings_.sweep_share * settings_.seconds / operators_;
    left = NeedsSmallCases(op) ? (early - spent) / Slowness(op) : ForSweep(op);
  }
  if (settings_.cases > 0)
    left = std::min(left, (kPlanSecondsPerCase * static_cast<double>(settings_.cases) / operators_ -
                           spent / Slowness(op)));
  return left;
}

double RunBudget::ForSweep(Op op) const {
  if (settings_.seconds > 0)
    return (settings_.sweep_share * settings_.seconds / operators_ - state_.tally[op].seconds) /
           Slowness(op);
  if (settings_.cases > 0) return HUGE_VAL;
  const Domain& domain = scope_.abilities[op];
  const int kernels = domain.kernel_per_type ? ValueTypes(domain, op).size() : 1;
  return kSweepSeconds * kernels * Sweep::ShareFor(domain) / settings_.jobs -
         (state_.tally[op].seconds - state_.plans[static_cast<size_t>(op)].seconds);
}

}  // namespace tiebreak
