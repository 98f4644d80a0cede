#include "fuzz/campaign/campaign.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <memory>
#include <stdexcept>

#include "fuzz/campaign/worker.h"
#include "fuzz/triage/triage.h"
#include "fuzz/triage/unanswered.h"
#include "properties/laws/laws.h"
#include "targets/host/child.h"
#include "targets/host/clock.h"
#include "targets/host/shared_memory.h"
#include "targets/host/system.h"

namespace tiebreak {
namespace {

constexpr size_t kMostQueued = 2048;
constexpr double kTickSeconds = 0.05;
// For a call or a shrink that is under way at the end. A second more is left for the reports.
constexpr double kGraceSeconds = 4;
// Of those, kept back from shrinking for a last check of the case.
constexpr double kLastCheckSeconds = 2;

Observation ObservationOf(const Failure& failure, const Scope& scope) {
  const auto scenario = [&] {
    Scenario made{Decode(failure.recipe(), scope).call};
    if (failure.law >= 0) made.law = AllLaws()[failure.law].name;
    return made;
  };
  const auto earlier_calls = [&] {
    std::vector<Case> calls;
    for (size_t run = failure.runs - std::min(failure.runs, Failure::kRemembered);
         run + 1 < failure.runs; ++run) {
      calls.push_back(Decode(failure.recent[run % Failure::kRemembered], scope).call);
    }
    return calls;
  };
  return {failure.cause,  {failure.cause.kind(), failure.broke.data(), failure.detail.data()},
          failure.member, scenario,
          earlier_calls,  failure.work,
          failure.calls};
}

struct Job {
  std::shared_ptr<WorkerState> shared = MakeShared<WorkerState>();
  std::unique_ptr<Child> worker;
};

class Supervisor {
 public:
  explicit Supervisor(const Campaign& campaign)
      : campaign_(campaign),
        settings_(campaign.settings),
        scope_(campaign.group->front()->abilities(), *campaign.profile, settings_.ops,
               settings_.max_elements),
        triage_(*campaign.group, *campaign.profile,
                {.budget = {.timeout = settings_.timeout > 0 ? settings_.timeout
                                                             : scope_.abilities.timeout,
                            .max_elements = scope_.max_elements,
                            .hurried = [this] { return SecondsLeft() < kLastCheckSeconds; },
                            .seconds_left = [this] { return SecondsLeft(); }},
                 .out = campaign.out,
                 .found = campaign.found}),
        jobs_(static_cast<size_t>(settings_.jobs)) {
    RequireInput(!scope_.ops.empty(), "the target has none of the operators asked for",
                 settings_.ops.HasAny(scope_.abilities.ops) ? " in a type that they take" : "",
                 "; it has: ", Join(scope_.abilities.ops));
    for (const Op op : scope_.ops) plans_.emplace_back(scope_, op, settings_.huge);
    for (const Finding& known : campaign.known) triage_.Expect(known);
    if (!settings_.corpus.empty()) std::filesystem::create_directories(settings_.corpus);
  }

  Results Run() {
    for (Job& job : jobs_) Start(job);
    while (!results_.interrupted && (!queue_.empty() || std::ranges::any_of(jobs_, Running))) {
      if (queue_.empty())
        std::ranges::find_if(jobs_, Running)->worker->Await(kTickSeconds / settings_.jobs);
      Collect();
      Tick();
      // A call that is being waited for may be a hang, which must not pass.
      if (queue_.empty() && Overtime() > kGraceSeconds && std::ranges::none_of(jobs_, Waiting)) {
        results_.abandoned_calls = std::ranges::count_if(jobs_, Running);
        break;
      }
      if (!queue_.empty() && !HandleOldest()) break;
    }
    for (Job& job : jobs_) job.worker.reset();
    // After an interrupt, a failure of a new kind is still saved as it is.
    triage_.WindDown();
    while (results_.interrupted && !queue_.empty()) HandleOldest();
    if (!settings_.stop_at_first_failure || results_.findings.empty()) {
      Total();
      results_.gave_up =
          std::ranges::any_of(jobs_, [](const Job& job) { return job.shared->gave_up; });
      results_.findings = triage_.findings();
      results_.untraced = triage_.untraced();
      for (const Plan& plan : plans_) Conclude(plan);
    }
    return std::move(results_);
  }

 private:
  struct Pending {
    Failure failure;
    Job* job;
    bool worker_died = false;
  };

  static bool Running(const Job& job) { return job.worker != nullptr; }

  static bool Waiting(const Job& job) { return Running(job) && job.shared->waiting; }

  PlanProgress& ProgressOf(Op op) const {
    return jobs_[PlanningJob(op, settings_.jobs)].shared->plans[static_cast<size_t>(op)];
  }

  // What was declared and never answered is a finding.
  void Conclude(const Plan& plan) {
    const PlanReport& report = results_.plans[plan.op()] =
        Planner(plan, scope_, 0, ProgressOf(plan.op())).Report();
    for (const PlanReport::Unanswered& unanswered : report.unanswered) {
      Finding finding = UnansweredFinding(unanswered.names, Decode(unanswered.recipe, scope_).call,
                                          *campaign_.group, *scope_.profile);
      if (ExcuseUnanswered(finding, results_.findings)) continue;
      if (!campaign_.out.empty()) Save(finding, campaign_.out);
      campaign_.found(results_.findings.emplace_back(std::move(finding)));
    }
  }

  // A run that is bounded by time waits no longer than that for an idle call.
  double MostGrace() const {
    const double least = Timeout::OnceHung(triage_.timeout()).most_grace;
    if (triage_.Has(Kind::kTimeout)) return least;
    return settings_.seconds > 0 ? std::max(settings_.seconds, least) : HUGE_VAL;
  }

  void Start(Job& job) {
    WorkerState& shared = *job.shared;
    shared.timeout = triage_.timeout();
    shared.most_grace = MostGrace();
    shared.call_deadline = 0;
    shared.waiting = false;
    for (const Finding& known : campaign_.known) shared.with_known_faults.Add(known.cause.op);
    const auto number = static_cast<int>(&job - jobs_.data());
    job.worker = std::make_unique<Child>([&](int socket) {
      RunWorker(campaign_.open, scope_, plans_, settings_, number, shared, socket);
    });
  }

  // Takes in what the workers have sent, and notices those that have died or hang.
  void Collect() {
    for (Job& job : jobs_) {
      while (Running(job) && queue_.size() < kMostQueued && job.worker->Await(0)) {
        if (const std::optional<std::string> message = Receive(job.worker->socket())) {
          queue_.push_back({.job = &job});
          std::memcpy(&queue_.back().failure, message->data(), sizeof(Failure));
        } else if (job.shared->finished) {
          job.worker.reset();
        } else {
          HandleDeath(job, job.worker->ExitOutcome());
        }
      }
      const double deadline = job.shared->call_deadline;
      if (Running(job) && deadline > 0 && Now() > deadline)
        HandleDeath(job, Outcome::Without(Status::kTimedOut, "no answer came in time"));
    }
  }

  void HandleDeath(Job& job, const Outcome& end) {
    job.worker.reset();
    WorkerState& shared = *job.shared;
    ++shared.restarts;
    if (shared.call_deadline == 0) {
      // Either the target damaged the worker earlier, or the fault is ours.
      if (!shared.started || shared.isolated == Ops::All())
        Throw<InputError>("a worker failed: ", end.message);
      shared.isolated = Ops::All();
      return Start(job);
    }
    Failure failure = shared.current;
    const Case c = Decode(failure.recipe(), scope_).call;
    const Judge judge(c, *scope_.profile);
    const Verdict verdict = judge.Assess(end);
    failure.cause = Cause::Of(c, judge, Symptom::Of(verdict));
    failure.SetFault(verdict.fault);
    shared.Stamp(failure);
    shared.isolated.Add(c.op);
    queue_.push_back({failure, &job, true});
  }

  // False ends the run.
  bool HandleOldest() {
    // A worker waits on a costly failure, so with a clock running those go first.
    auto next = settings_.seconds > 0
                    ? std::ranges::find_if(
                          queue_, [](const Pending& p) { return p.failure.cause.symptom.Costly(); })
                    : queue_.end();
    if (next == queue_.end()) next = queue_.begin();
    const auto [failure, job, worker_died] = *next;
    queue_.erase(next);
    if (settings_.stop_at_first_failure) {
      results_.findings.push_back({.cause = failure.cause});
      results_.tally.calls = failure.calls;
      results_.seconds = failure.seconds;
      return false;
    }
    if (Overtime() > 0) triage_.WindDown();
    Observation observation = ObservationOf(failure, scope_);
    // With a clock running, failures that are waiting come before a second look at this one.
    if (settings_.seconds > 0 && !queue_.empty()) observation.work = 0;
    const std::optional<size_t> finding = triage_.Handle(observation);
    if (!failure.cause.symptom.Costly()) return true;
    WorkerState& shared = *job->shared;
    if (finding) {
      Ration(shared, *finding);
    } else {
      ++results_.slow_calls;
      triage_.DoubleTimeout();
      for (Job& each : jobs_) each.shared->timeout = triage_.timeout();
    }
    if (Overtime() > 0)
      job->worker.reset();
    else if (worker_died && !results_.interrupted)
      Start(*job);
    else if (Running(*job))
      Send(job->worker->socket(), "go on");
    return true;
  }

  // Tells a worker to spend only so much time on cases like those of a finding that was costly.
  void Ration(WorkerState& shared, size_t position) const {
    const Finding& finding = triage_[position];
    if (finding.unsteady()) return;  // No case is to blame.
    MemberSet members;
    for (size_t i = 0; i < std::min(members.size(), campaign_.group->size()); ++i)
      members[i] = finding.Concerns(*(*campaign_.group)[i]);
    const auto listed = std::span(shared.costly).first(shared.costly_count);
    const auto same = std::ranges::find(listed, position, &CostlyFault::finding);
    if (same != listed.end()) {
      same->cause = finding.cause;
      same->when = finding.when;
      same->members = members;
    } else if (listed.size() < shared.costly.size()) {
      shared.costly[shared.costly_count++] = {position, finding.cause, finding.when, members};
    }
  }

  // How far the run is past its time, once shrinking has had a little extra.
  double Overtime() const {
    const WorkerState& shared = *jobs_.front().shared;
    if (settings_.seconds == 0 || !shared.started) return -settings_.seconds;
    return shared.meter.Spent() - settings_.seconds - std::clamp(settings_.seconds / 10, 1.0, 10.0);
  }

  // For calls to the target, before the run must end.
  double SecondsLeft() {
    Tick();
    if (results_.interrupted) return 0;
    return settings_.seconds == 0 ? HUGE_VAL : kGraceSeconds - Overtime();
  }

  void Tick() {
    if (Now() >= next_tick_) {
      next_tick_ = Now() + kTickSeconds;
      Collect();
      Total();
      results_.interrupted = results_.interrupted || campaign_.progress(results_);
    }
  }

  void Total() {
    results_.tally = {};
    for (const Job& job : jobs_) results_.tally += job.shared->tally;
    results_.obligations = {};
    for (const Plan& plan : plans_) {
      const auto entries =
          std::span(ProgressOf(plan.op()).entries).first(plan.obligations().size());
      results_.obligations.possible += std::ssize(entries);
      results_.obligations.met +=
          std::ssize(entries) -
          std::ranges::count(entries, PlanProgress::State::kOpen, &PlanProgress::Entry::state);
    }
    if (!jobs_.front().shared->started) return;
    if (start_ == 0)
      start_ = Now() - (settings_.seconds > 0 ? jobs_.front().shared->meter.Spent() : 0);
    results_.seconds = Now() - start_;
  }

  const Campaign& campaign_;
  const RunSettings& settings_;
  Scope scope_;
  std::vector<Plan> plans_;
  Triage triage_;
  std::vector<Job> jobs_;
  std::deque<Pending> queue_;
  Results results_;
  double start_ = 0;
  double next_tick_ = 0;
};

}  // namespace

Results RunCampaign(const Campaign& campaign) {
  KeepFreedMemory(campaign.settings.huge ? 64 : 0);
  return Supervisor(campaign).Run();
}

}  // namespace tiebreak
