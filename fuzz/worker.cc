#include "fuzz/worker.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "fuzz/engine.h"
#include "fuzz/features.h"
#include "fuzz/recipe/draw.h"
#include "properties/laws.h"
#include "targets/remote_target.h"

namespace tiebreak {
namespace {

constexpr int64_t kLargestForLaws = 512;
constexpr uint64_t kLawOneIn = 24;
// Crashes and hangs that are already known may take a quarter of the time.
constexpr double kRestPerCostlySecond = 3;

class Worker {
 public:
  Worker(const PanelFactory& open, const Scope& scope, const Plan& plan, int job, Board& board,
         int socket)
      : scope_(scope),
        plan_(plan),
        job_(job),
        board_(board),
        socket_(socket),
        panel_(open()),
        isolated_(board.isolated.empty() ? Panel() : Isolate(open())),
        case_limit_((plan.cases + plan.jobs - 1 - job) / plan.jobs) {
    if (!board.started) board.meter = Meter(plan.seconds == 0);
    board.started = true;
  }

  void RunSweep() {
    Sweep sweep(scope_, plan_, job_, board_.sweep);
    while (Progress() < plan_.sweep_share) {
      const double before = board_.meter.Spent();
      const auto recipe = sweep.Next(plan_.seconds > 0 ? plan_.seconds - before
                                                       : std::numeric_limits<double>::max());
      if (!recipe) return;
      if (recipe->length < 1000 || !Hopeless(recipe->NamedOp(), *recipe->dtype)) Examine(*recipe);
      sweep.Charge(board_.meter.Spent() - before);
    }
  }

  [[noreturn]] void RunSearch() {
    StopIfDone();
    RunLibFuzzer(Hash(plan_.seed, plan_.shard, job_, board_.restarts), Recipe::kMaxBytes,
                 plan_.corpus,
                 [this](std::span<const uint8_t> input) { Examine(Recipe::Of(input)); });
  }

 private:
  // From 0 to 1.
  double Progress() const {
    return std::max(plan_.seconds > 0 ? board_.meter.Spent() / plan_.seconds : 0,
                    plan_.cases > 0 ? static_cast<double>(board_.attempts + 1) /
                                          static_cast<double>(case_limit_ + 1)
                                    : 0);
  }

  void StopIfDone() {
    if (Progress() < 1) return;
    board_.finished = true;
    panel_.clear();
    isolated_.clear();
    _exit(0);
  }

  // A target may say only when it is called that it lacks a type.
  bool Hopeless(Op op, DType dtype) {
    const OpTally& tally = board_.tally[op];
    const auto type = static_cast<size_t>(dtype);
    if (tally.compared[type] > 0 || tally.unsupported[type] < 16) return false;
    ++board_.attempts;
    return true;
  }

  // Further takes of a recipe find state left by a call, and spread the cost of compiling.
  void Examine(Recipe recipe) {
    const uint64_t digest = Hash(recipe.Digest(), board_.attempts);
    const Compiles compiles = scope_.abilities.compiles;
    const int takes = compiles == Compiles::kPerShape   ? 24
                      : compiles == Compiles::kPerGraph ? 10
                      : digest % 12 == 0                ? 4
                                                        : 1;
    for (int64_t elements = 0; recipe.take < takes && elements < 100'000; ++recipe.take) {
      StopIfDone();
      const Decoded decoded = Decode(recipe, scope_);
      const Case& c = decoded.call;
      ++board_.attempts;
      board_.meter.Charge(c.ElementTotal());
      elements += c.ElementTotal();
      const Ruling::State state = Run(recipe, decoded);
      if (state == Ruling::State::kUnsupported) return;
      if (state == Ruling::State::kPassed && recipe.take == 0 && digest / 12 % kLawOneIn == 0 &&
          c.ElementTotal() <= kLargestForLaws) {
        CheckOneLaw(c, digest / 12 / kLawOneIn);
      }
    }
  }

  Ruling::State Run(const Recipe& recipe, const Decoded& decoded) {
    const Case& c = decoded.call;
    Trial trial(c, *scope_.profile, decoded.known_answer);
    const Panel& panel = PanelFor(c.op);
    if (recipe.length == 0) {
      ReportShape(c);
      if (plan_.semantic_feedback && recipe.take == 0) ReportMeaning(c, trial.judge());
    }
    if (const std::optional<Ruling> screened = trial.Screen(*panel.front())) {
      board_.tally.Record(c, *screened);
      return screened->state;
    }
    if (Avoids(c, trial)) {
      ++board_.tally[c.op].avoided;
      return Ruling::State::kUndefined;
    }
    Sighting& current = board_.current;
    current.recent[current.runs++ % Sighting::kRemembered] = recipe;
    current.law = -1;
    const double start = board_.meter.Spent();
    Ruling ruling;
    for (size_t member = 0; member < panel.size() && ruling.state == Ruling::State::kPassed;
         ++member) {
      ruling = trial.Assess(Watched(c, member, [&](Target& target) { return target.Run(c); }));
    }
    board_.tally.Record(c, ruling);
    if (recipe.length > 0 && ruling.compared()) ++board_.tally.swept;
    if (ruling.failed())
      Tell(Cause::Of(c, trial.judge(), ruling.fault.kind), ruling.fault.detail, start);
    return ruling.state;
  }

  void CheckOneLaw(const Case& c, uint64_t choice) {
    std::vector<int> fitting;
    for (int i = 0; i < std::ssize(AllLaws()); ++i) {
      if (AllLaws()[i].ops.Has(c.op)) fitting.push_back(i);
    }
    // A law makes calls that no one has seen, so it must wait while any call may be costly.
    if (board_.costly_count > 0) return;
    board_.current.law = fitting[choice % fitting.size()];
    const double start = board_.meter.Spent();
    const LawResult result =
        Watched(c, choice / fitting.size() % panel_.size(), [&](Target& target) {
          Subject subject(target, *scope_.profile);
          return CheckLaw(AllLaws()[board_.current.law], subject, c);
        });
    board_.tally.law_checks += result.applies ? 1 : 0;
    if (!result.breach.empty())
      Tell(Cause::Of(c, Judge(c, *scope_.profile), Kind::kLaw), result.breach, start);
  }

  const Panel& PanelFor(Op op) const { return board_.isolated.Has(op) ? isolated_ : panel_; }

  // Calls `use` on a member, with the supervisor told who is running and for how long at most.
  template <class Use>
  std::invoke_result_t<Use, Target&> Watched(const Case& c, size_t member, const Use& use) {
    Target& target = *PanelFor(c.op)[member];
    board_.current.member = member;
    target.SetTimeout(board_.timeout);
    if (!target.abilities().own_process) {
      board_.call_deadline = Now() + TimeLimit(board_.timeout, c.ElementTotal());
    }
    auto result = use(target);
    board_.call_deadline = 0;
    return result;
  }

  bool Avoids(const Case& c, Trial& trial) const {
    if (board_.costly_count == 0 || board_.meter.Spent() >= board_.resume_at) return false;
    const auto costly = std::span(board_.costly).first(board_.costly_count);
    if (std::ranges::find(costly, c.op, &Cause::op) == costly.end()) return false;
    const Cause cause = Cause::Of(c, trial.judge(), Kind::kCrash);
    return std::ranges::any_of(costly, [&](const Cause& known) {
      return known.Covers(cause) && cause.size >= known.size / 2 &&
             (known.dtype == DType::kF32 || known.dtype == cause.dtype);
    });
  }

  void Tell(const Cause& cause, const std::string& detail, double start) {
    Sighting& current = board_.current;
    current.cause = cause;
    current.detail = {};
    detail.copy(current.detail.data(), current.detail.size() - 1);
    current.seconds = board_.meter.Spent();
    current.cases = board_.tally.cases;
    Send(socket_, {reinterpret_cast<const char*>(&current), sizeof current});
    if (!current.Costly() && !plan_.stop_at_first_failure) return;
    if (!Receive(socket_)) _exit(0);
    // Starting the target again is part of the cost.
    PanelFor(cause.op)[current.member]->WarmUp();
    board_.meter.ChargeRestart();
    const double now = board_.meter.Spent();
    board_.resume_at = std::max(board_.resume_at, now) + kRestPerCostlySecond * (now - start);
  }

  const Scope& scope_;
  const Plan& plan_;
  int job_;
  Board& board_;
  int socket_;
  Panel panel_;
  Panel isolated_;
  int64_t case_limit_;
};

}  // namespace

void RunWorker(const PanelFactory& open, const Scope& scope, const Plan& plan, int job,
               Board& board, int socket) {
  // Large cases would otherwise spend most of their time faulting fresh pages in.
  mallopt(M_MMAP_MAX, plan.huge ? 64 : 0);
  mallopt(M_TRIM_THRESHOLD, 400 << 20);
  Worker worker(open, scope, plan, job, board, socket);
  worker.RunSweep();
  worker.RunSearch();
}

}  // namespace tiebreak
