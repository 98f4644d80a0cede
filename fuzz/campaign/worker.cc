#include "fuzz/campaign/worker.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "fuzz/campaign/budget.h"
#include "fuzz/campaign/engine.h"
#include "fuzz/campaign/runner.h"
#include "fuzz/generate/families.h"

namespace tiebreak {
namespace {

// The most that a small case is modelled to take.
constexpr double kSmallCaseSeconds = 5e-5;
// In the search, an operator may have had this many times as long as the one that has had least.
constexpr double kMostLead = 1.25;
// Some calls of the sweep stay free, however many are declined, so that all that is answered shows.
constexpr double kMostSteered = 0.9;
// Further takes of a call stop at this many elements in all.
constexpr int64_t kMostRetaken = 300'000;

// Chooses each next call: from the plan while there is any left, then the sweep, then the search.
class Worker {
 public:
  Worker(const TargetFactory& open, const Scope& scope, const std::vector<Plan>& plans,
         const RunSettings& settings, int job, WorkerState& shared, int socket)
      : scope_(scope),
        settings_(settings),
        job_(job),
        seed_(Hash(settings.seed, settings.shard, job)),
        shared_(shared),
        runner_(open, scope, settings, shared, socket),
        budget_(settings, scope, job, shared) {
    for (const Plan& plan : plans)
      planners_.try_emplace(plan.op(), plan, scope, seed_, ProgressOf(plan.op()));
    if (!shared.started) shared.meter = Meter(settings.seconds == 0);
    shared.started = true;
    PayForStep();  // It may have ended the worker before this one.
  }

  void PlanAndSweep() {
    for (Ops left = scope_.ops; !left.empty() && std::max(budget_.Progress(), budget_.Futility()) <
                                                     settings_.sweep_share;) {
      const Op op = Furthest(left);
      if (!RunPlanStep(op) && !RunSweepStep(op)) left = left - Ops{op};
    }
  }

  [[noreturn]] void Search() {
    if (!settings_.bounded()) Stop();
    StopIfDone();
    searching_ = true;
    const Mutator mutate = [this](Input input, uint64_t seed) {
      const Recipe recipe = Recipe::Of(input).Mutated(Draw(seed), OpsBehind());
      return std::vector(recipe.input().begin(), recipe.input().end());
    };
    RunEngine(Hash(seed_, shared_.restarts), Recipe::kMaxBytes, settings_.corpus, mutate,
              [this](Input input) {
                Recipe recipe = Recipe::Of(input);
                if (!scope_.ops.Has(recipe.op()))
                  recipe = recipe.For(scope_.ops.Nth(recipe.Digest()));
                shared_.step = {recipe.op(), Origin::kSearch, shared_.meter.Spent()};
                RunTakes(Steered(recipe));
                PayForStep();
              });
  }

 private:
  using Origin = WorkerState::Step::Origin;

  PlanProgress& ProgressOf(Op op) const { return shared_.plans[static_cast<size_t>(op)]; }

  // The operator that has had least time.
  Op Furthest(Ops ops) const {
    Op least = *ops.begin();
    for (const Op op : ops)
      least = shared_.tally[op].seconds < shared_.tally[least].seconds ? op : least;
    return least;
  }

  // Those that have not had much more time than any other.
  Ops OpsBehind() const {
    const double least = shared_.tally[Furthest(scope_.ops)].seconds;
    Ops behind;
    for (const Op op : scope_.ops) behind.AddIf(shared_.tally[op].seconds <= kMostLead * least, op);
    return behind;
  }

  bool RunPlanStep(Op op) {
    const std::optional<Planner::Step> step = PlanningJob(op, settings_.jobs) == job_
                                                  ? planners_.at(op).Next(budget_.ForPlan(op))
                                                  : std::nullopt;
    if (!step) return false;
    shared_.step = {op, Origin::kPlan, shared_.meter.Spent()};
    RunTakes(step->recipe, step);
    PayForStep();
    return true;
  }

  bool RunSweepStep(Op op) {
    double seconds = budget_.ForSweep(op);
    // Every step of the sweep is a new shape. One that nothing has answered needs it all the same.
    const bool too_costly =
        scope_.abilities.compiles == Compiles::kPerShape && !ProgressOf(op).answered.empty();
    if (!settings_.bounded() && (seconds <= 0 || too_costly)) return false;
    if (budget_.NeedsSmallCases(op)) seconds = kSmallCaseSeconds;
    shared_.step = {op, Origin::kSweep, shared_.meter.Spent()};
    RunTakes(Steered(shared_.sweeps[static_cast<size_t>(op)].Next(
        op, planners_.at(op).plan().range(), seed_, seconds)));
    PayForStep();
    return true;
  }

  void PayForStep() {
    const std::optional<WorkerState::Step> step = std::exchange(shared_.step, {});
    if (!step) return;
    const double seconds = shared_.meter.Spent() - step->start;
    shared_.tally[step->op].seconds += seconds;
    if (step->origin == Origin::kPlan) ProgressOf(step->op).seconds += seconds;
    if (step->origin == Origin::kSweep)
      shared_.sweeps[static_cast<size_t>(step->op)].Charge(seconds);
  }

  // The more calls a kernel declines, the more are made like those that it has answered.
  Recipe Steered(const Recipe& recipe) {
    const Answered& answered = ProgressOf(recipe.op()).answered;
    Draw draw(Hash(recipe.Digest(), shared_.attempts));
    if (answered.empty() || draw.Fraction() >= std::min(3 * answered.DeclinedShare(), kMostSteered))
      return recipe;
    ++shared_.tally[recipe.op()].steered;
    const Pins own = recipe.pins().value_or(Pins{});
    const Recipe like = answered.Like(UsageOf(recipe.op()), own.GetSizes(), draw);
    Pins pins = *like.pins();
    std::tie(pins.values, pins.indices, pins.cycled, pins.follow_up, pins.swapped) =
        std::tie(own.values, own.indices, own.cycled, own.follow_up, own.swapped);
    return like.With(pins);
  }

  // Further takes of a call, on other values, spread the cost of compiling.
  void RunTakes(Recipe recipe, const std::optional<Planner::Step>& step = {}) {
    const Compiles compiles = scope_.abilities.compiles;
    const int takes = compiles == Compiles::kPerShape            ? 24
                      : compiles == Compiles::kPerGraph && !step ? 10
                                                                 : 1;
    int64_t elements = Examine(recipe, step);
    for (int take = 1; take < takes && elements > 0 && elements * take < kMostRetaken; ++take) {
      Draw draw(Hash(recipe.Digest(), take));
      recipe = recipe.WithOtherValues(draw.Fork());
      if (compiles == Compiles::kPerGraph) recipe = recipe.Redrawn(Recipe::Section::kExtents, draw);
      elements = Examine(recipe, {});
    }
  }

  // Makes the recipe's call, with any that it follows up. Gives its elements if it was compared.
  int64_t Examine(const Recipe& recipe, std::optional<Planner::Step> step) {
    StopIfDone();
    const Decoded decoded = Decode(recipe, scope_);
    const Case& c = decoded.call;
    if (searching_) ReportFeature(Hash(c.op, ValueType(c)));
    Trial trial(c, *scope_.profile);
    Facts facts(recipe, decoded, trial.judge(), scope_);
    // Declared attributes need not fit each other in every call.
    if (trial.judge().malformed() && !scope_.abilities.checks_calls) {
      runner_.Skip(c, trial);
      return 0;
    }
    Planner& planner = planners_.at(c.op);
    if (step && !planner.Serves(*step, facts)) return 0;
    const bool owed = step && planner.plan().obligations()[step->obligation].owed;
    if (!owed && runner_.Avoids(c, trial)) {
      if (step) planner.Settle(*step, Planner::Obstacle::kFault);
      return 0;
    }
    if (!step && runner_.SparesRestart(c, trial)) return 0;
    if (decoded.before) {
      Pins other_way = *recipe.pins();
      other_way.swapped ^= 1;
      Trial first(*decoded.before, *scope_.profile);
      Run(recipe.With(other_way), *decoded.before, first);
    }
    const Verdict verdict = Run(recipe, c, trial);
    // A fault that will be excused may hide another in the same call, so that call meets nothing.
    const bool masked = verdict.failed() && shared_.with_known_faults.Has(c.op);
    if (!masked) planner.Record(recipe, facts, verdict);
    if (step)
      planner.Settle(*step, masked ? Planner::Obstacle::kFault : Planner::ObstacleIn(verdict));
    // The plan's calls come first, as the laws seldom find what the judge does not.
    if (verdict.passed() && verdict.outcome.answered() && !step) {
      // Laws take none of their operator's share.
      const double before = shared_.meter.Spent();
      runner_.CheckLaws(c);
      shared_.step->start += shared_.meter.Spent() - before;
    }
    return verdict.compared() ? c.ElementTotal() + 1 : 0;
  }

  Verdict Run(const Recipe& recipe, const Case& c, Trial& trial) {
    StopIfDone();
    Verdict verdict = runner_.Run(recipe, c, trial);
    if (verdict.compared() && !searching_) ++shared_.tally.swept;
    return verdict;
  }

  void StopIfDone() {
    if (budget_.Progress() >= 1 || budget_.Futility() >= 1) Stop();
  }

  [[noreturn]] void Stop() {
    PayForStep();
    shared_.gave_up = settings_.bounded() && budget_.Progress() < 1;
    shared_.finished = true;
    runner_.CloseTargets();
    _exit(0);
  }

  const Scope& scope_;
  const RunSettings& settings_;
  int job_;
  uint64_t seed_;
  WorkerState& shared_;
  Runner runner_;
  RunBudget budget_;
  std::map<Op, Planner> planners_;
  bool searching_ = false;
};

}  // namespace

void Failure::SetFault(const Fault& fault) {
  broke = {};
  detail = {};
  fault.broke.copy(broke.data(), broke.size() - 1);
  fault.detail.copy(detail.data(), detail.size() - 1);
}

void WorkerState::Stamp(Failure& failure) const {
  failure.seconds = meter.Spent();
  failure.work = std::accumulate(modelled.begin(), modelled.end(), 0.0);
  failure.calls = tally.calls;
}

void RunWorker(const TargetFactory& open, const Scope& scope, const std::vector<Plan>& plans,
               const RunSettings& settings, int job, WorkerState& shared, int socket) {
  Worker worker(open, scope, plans, settings, job, shared, socket);
  worker.PlanAndSweep();
  worker.Search();
}

}  // namespace tiebreak
