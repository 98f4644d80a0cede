#include "fuzz/campaign/worker.h"

#include <unistd.h>

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "fuzz/campaign/boundaries.h"
#include "fuzz/campaign/engine.h"
#include "fuzz/campaign/features.h"
#include "fuzz/generate/common/draw.h"
#include "properties/laws/laws.h"
#include "targets/host/child_target.h"
#include "targets/host/clock.h"

namespace tiebreak {
namespace {

constexpr int64_t kLargestForLaws = 512;
// Declared boundaries wait for some small cases, which show most faults and shrink quickly.
constexpr int64_t kCasesBeforeBoundaries = 300;
constexpr double kProgressBeforeBoundaries = 0.15;
// Of the time, once each has been tried.
constexpr double kBoundaryShare = 0.25;
constexpr double kMostAttemptsPerCase = 200;
constexpr int64_t kMostFailedWithNoneCompared = 300;
constexpr uint64_t kLawOneIn = 24;
// Crashes and hangs that are already known may take a quarter of the time.
constexpr double kRestPerCostlySecond = 3;

class Worker {
 public:
  Worker(const TargetFactory& open, const Scope& scope, const Plan& plan, int job,
         WorkerState& shared, int socket)
      : scope_(scope),
        plan_(plan),
        job_(job),
        shared_(shared),
        socket_(socket),
        boundaries_(scope, plan),
        group_(open()),
        isolated_(shared.isolated.empty() ? TargetGroup() : Isolate(open())),
        case_limit_((plan.cases + plan.jobs - 1 - job) / plan.jobs) {
    if (!shared.started) shared.meter = Meter(plan.seconds == 0);
    shared.started = true;
  }

  void RunSweep() {
    Sweep sweep(scope_, plan_, job_, shared_.sweep);
    while (Progress() < plan_.sweep_share && Futility() < plan_.sweep_share) {
      if (shared_.tally.cases >= kCasesBeforeBoundaries || Progress() >= kProgressBeforeBoundaries)
        RunBoundaries();
      const double before = shared_.meter.Spent();
      const auto recipe = sweep.Next(plan_.seconds > 0 ? plan_.seconds - before
                                                       : std::numeric_limits<double>::max());
      if (!recipe) return;
      if (recipe->length < 1000 || !Hopeless(recipe->NamedOp(), *recipe->dtype)) Examine(*recipe);
      sweep.Charge(shared_.meter.Spent() - before);
    }
  }

  // Each of them the first time, and after that as many as their share allows.
  void RunBoundaries() {
    if (job_ != 0 || boundaries_.size() == 0) return;
    while (shared_.boundary_steps < boundaries_.size() ||
           shared_.boundary_seconds < kBoundaryShare * shared_.meter.Spent()) {
      const double before = shared_.meter.Spent();
      Examine(boundaries_.Step(shared_.boundary_steps++));
      shared_.boundary_seconds += shared_.meter.Spent() - before;
      if (shared_.boundary_steps >= boundaries_.size()) return;
    }
  }

  [[noreturn]] void RunSearch() {
    StopIfDone();
    // Mutation would seldom come upon the two bytes that name a later operator.
    std::vector<std::string> first_inputs;
    for (const Op op : scope_.ops) {
      Recipe recipe;
      recipe.NameOp(op);
      first_inputs.emplace_back(recipe.input().begin(), recipe.input().end());
    }
    RunLibFuzzer(Hash(plan_.seed, plan_.shard, job_, shared_.restarts), Recipe::kMaxBytes,
                 plan_.corpus, first_inputs,
                 [this](std::span<const uint8_t> input) { Examine(Recipe::Of(input)); });
  }

 private:
  // From 0 to 1.
  double Progress() const {
    return std::max(plan_.seconds > 0 ? shared_.meter.Spent() / plan_.seconds : 0,
                    plan_.cases > 0 ? static_cast<double>(shared_.tally.cases + 1) /
                                          static_cast<double>(case_limit_ + 1)
                                    : 0);
  }

  // From 0 to 1: how near a run without a clock is to giving up on its count of cases.
  double Futility() const {
    if (plan_.seconds > 0) return 0;
    if (shared_.tally.cases == 0 && shared_.failed >= kMostFailedWithNoneCompared) return 1;
    const auto wanted = static_cast<double>(case_limit_);
    const double longest_wait = std::clamp(20 * wanted, 2000.0, 20'000.0);
    return std::max(
        static_cast<double>(shared_.attempts - shared_.last_compared) / longest_wait,
        static_cast<double>(shared_.attempts) / (kMostAttemptsPerCase * wanted + longest_wait));
  }

  void StopIfDone() {
    if (Progress() < 1 && Futility() < 1) return;
    shared_.gave_up = Progress() < 1;
    shared_.finished = true;
    group_.clear();
    isolated_.clear();
    _exit(0);
  }

  // A target may say only when it is called that it lacks a type.
  bool Hopeless(Op op, DType dtype) {
    const OpTally& tally = shared_.tally[op];
    const auto type = static_cast<size_t>(dtype);
    if (tally.compared[type] > 0 || tally.unsupported[type] < 16) return false;
    ++shared_.attempts;
    return true;
  }

  // Further takes of a recipe find state left by a call, and spread the cost of compiling.
  void Examine(Recipe recipe) {
    const uint64_t digest = Hash(recipe.Digest(), shared_.attempts);
    const Compiles compiles = scope_.abilities.compiles;
    const int takes = compiles == Compiles::kPerShape   ? 24
                      : compiles == Compiles::kPerGraph ? 10
                      : digest % 12 == 0                ? 4
                                                        : 1;
    for (int64_t elements = 0; recipe.take < takes && elements < 100'000; ++recipe.take) {
      StopIfDone();
      const Decoded decoded = Decode(recipe, scope_);
      const Case& c = decoded.call;
      ++shared_.attempts;
      shared_.meter.Charge(c.ElementTotal());
      elements += c.ElementTotal();
      const Verdict::State state = Run(recipe, decoded);
      if (state == Verdict::State::kUnsupported) return;
      if (state == Verdict::State::kPassed && recipe.take == 0 && digest / 12 % kLawOneIn == 0 &&
          c.ElementTotal() <= LargestForLaws(c.op)) {
        CheckOneLaw(c, digest / 12 / kLawOneIn);
      }
    }
  }

  int64_t LargestForLaws(Op op) const {
    return std::clamp(32 * scope_.abilities[op].limits.LeastElements(), kLargestForLaws,
                      int64_t{1} << 17);
  }

  Verdict::State Run(const Recipe& recipe, const Decoded& decoded) {
    const Case& c = decoded.call;
    Trial trial(c, *scope_.profile, decoded.known_answer);
    const TargetGroup& group = GroupFor(c.op);
    if (recipe.length == 0) {
      ReportShape(c);
      if (plan_.semantic_feedback && recipe.take == 0) ReportMeaning(c, trial.judge());
    }
    if (const std::optional<Verdict> screened = trial.Screen(*group.front())) {
      shared_.tally.Record(c, *screened);
      return screened->state;
    }
    const std::vector<CostlyFault*> risks = RisksOf(c, trial);
    const uint64_t group_bit =
        uint64_t{1} << (std::min(c.x().rank(), 15) * 4 + Cause{.size = SizeOf(c)}.SizeClass());
    const auto risky = [&](const CostlyFault* risk) { return (risk->harmless & group_bit) == 0; };
    const bool owed = recipe.boundary && shared_.boundary_steps <= boundaries_.size();
    if (!owed && shared_.meter.Spent() < shared_.resume_at && std::ranges::any_of(risks, risky)) {
      ++shared_.tally[c.op].avoided;
      ++shared_.failed;
      return Verdict::State::kUndefined;
    }
    for (CostlyFault* const risk : risks) risk->harmless &= ~group_bit;  // In case it ends here.
    Failure& current = shared_.current;
    current.recent[current.runs++ % Failure::kRemembered] = recipe;
    current.law = -1;
    const double start = shared_.meter.Spent();
    Verdict verdict;
    for (size_t member = 0; member < group.size() && verdict.state == Verdict::State::kPassed;
         ++member) {
      verdict = trial.Assess(Watched(c, member, [&](Target& target) { return target.Run(c); }));
    }
    shared_.tally.Record(c, verdict);
    if (recipe.boundary && verdict.judged() &&
        Reaches(c, scope_.abilities[c.op].limits.boundaries[*recipe.boundary]))
      shared_.tally[c.op].boundaries.set(*recipe.boundary);
    if (verdict.failed()) ++shared_.failed;
    if (verdict.compared()) shared_.last_compared = shared_.attempts;
    if (verdict.compared() && recipe.length > 0) ++shared_.tally.swept;
    if (verdict.outcome.status < Status::kMemoryFault) {
      for (CostlyFault* const risk : risks) risk->harmless |= group_bit;
    }
    if (verdict.failed())
      Tell(Cause::Of(c, trial.judge(), Symptom::Of(verdict)), verdict.fault, start);
    return verdict.state;
  }

  void CheckOneLaw(const Case& c, uint64_t choice) {
    std::vector<int> fitting;
    for (int i = 0; i < std::ssize(AllLaws()); ++i) {
      if (AllLaws()[i].ops.Has(c.op)) fitting.push_back(i);
    }
    // A law makes calls that no one has seen, so it waits while costly ones are being rationed.
    if (shared_.meter.Spent() < shared_.resume_at) return;
    const double start = shared_.meter.Spent();
    LawResult result{.applies = false};
    // Few of the laws fit a narrow target, so it gets the first that does.
    const size_t tries = scope_.abilities[c.op].limits.declared() ? fitting.size() : 1;
    for (size_t i = 0; i < tries && !result.applies; ++i) {
      shared_.current.law = fitting[(choice + i) % fitting.size()];
      result = Watched(c, choice / fitting.size() % group_.size(), [&](Target& target) {
        Subject subject(target, *scope_.profile);
        return CheckLaw(AllLaws()[shared_.current.law], subject, c);
      });
    }
    shared_.tally.law_checks += result.applies ? 1 : 0;
    if (!result.breach.empty())
      Tell(Cause::Of(c, Judge(c, *scope_.profile), Symptom::Of(Verdict::Failed({Kind::kLaw}))),
           {Kind::kLaw, "", result.breach}, start);
  }

  const TargetGroup& GroupFor(Op op) const { return shared_.isolated.Has(op) ? isolated_ : group_; }

  // Calls `use` on a member, with the supervisor told who is running and for how long at most.
  template <class Use>
  std::invoke_result_t<Use, Target&> Watched(const Case& c, size_t member, const Use& use) {
    Target& target = *GroupFor(c.op)[member];
    shared_.current.member = member;
    target.SetTimeout(shared_.timeout);
    if (!target.abilities().own_process) {
      shared_.call_deadline = Now() + TimeLimit(shared_.timeout, c.ElementTotal());
    }
    auto result = use(target);
    shared_.call_deadline = 0;
    return result;
  }

  // The costly faults that the case has all the makings of.
  std::vector<CostlyFault*> RisksOf(const Case& c, Trial& trial) const {
    std::vector<CostlyFault*> risks;
    std::optional<Cause> cause;
    for (CostlyFault& fault : std::span(shared_.costly).first(shared_.costly_count)) {
      const Cause& known = fault.cause;
      if (known.op != c.op) continue;
      if (!cause) cause = Cause::Of(c, trial.judge(), known.symptom);
      if (known.Covers(*cause) && cause->size >= known.size / 2 &&
          (known.dtype == DType::kF32 || known.dtype == cause->dtype)) {
        risks.push_back(&fault);
      }
    }
    return risks;
  }

  void Tell(const Cause& cause, const Fault& fault, double start) {
    Failure& current = shared_.current;
    current.cause = cause;
    current.SetFault(fault);
    current.seconds = shared_.meter.Spent();
    current.cases = shared_.tally.cases;
    Send(socket_, {reinterpret_cast<const char*>(&current), sizeof current});
    if (!cause.symptom.Costly() && !plan_.stop_at_first_failure) return;
    if (!Receive(socket_)) _exit(0);
    // Starting the target again is part of the cost.
    GroupFor(cause.op)[current.member]->WarmUp();
    shared_.meter.ChargeRestart();
    const double now = shared_.meter.Spent();
    // A modelled meter does not see the wait for a hang.
    const double cost =
        std::max(now - start, cause.kind() == Kind::kTimeout ? shared_.timeout.load() : 0);
    shared_.resume_at = std::max(shared_.resume_at, now) + kRestPerCostlySecond * cost;
  }

  const Scope& scope_;
  const Plan& plan_;
  int job_;
  WorkerState& shared_;
  int socket_;
  Boundaries boundaries_;
  TargetGroup group_;
  TargetGroup isolated_;
  int64_t case_limit_;
};

}  // namespace

void Failure::SetFault(const Fault& fault) {
  broke = {};
  detail = {};
  fault.broke.copy(broke.data(), broke.size() - 1);
  fault.detail.copy(detail.data(), detail.size() - 1);
}

void RunWorker(const TargetFactory& open, const Scope& scope, const Plan& plan, int job,
               WorkerState& shared, int socket) {
  Worker worker(open, scope, plan, job, shared, socket);
  worker.RunSweep();
  worker.RunBoundaries();
  worker.RunSearch();
}

}  // namespace tiebreak
