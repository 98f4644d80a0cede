#include "fuzz/campaign/campaign.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <memory>
#include <stdexcept>

#include "fuzz/campaign/worker.h"
#include "fuzz/triage/triage.h"
#include "targets/host/child.h"
#include "targets/host/clock.h"
#include "targets/host/shared_memory.h"

namespace tiebreak {
namespace {

constexpr size_t kMostQueued = 8192;
constexpr double kTickSeconds = 0.05;
constexpr double kGraceSeconds = 5;  // For a call or a shrink that is under way at the end.

struct Job {
  std::shared_ptr<WorkerState> shared = MakeShared<WorkerState>();
  std::unique_ptr<Child> worker;
};

class Supervisor {
 public:
  explicit Supervisor(const Campaign& campaign)
      : campaign_(campaign),
        plan_(campaign.plan),
        scope_(campaign.group->front()->abilities(), *campaign.profile, plan_.ops,
               plan_.max_elements),
        triage_(*campaign.group, scope_, plan_, campaign.out,
                {[this] { return Tick(); }, campaign.found}),
        timeout_(plan_.timeout > 0 ? plan_.timeout : DefaultTimeout(scope_.abilities)),
        jobs_(static_cast<size_t>(plan_.jobs)) {
    RequireInput(!scope_.ops.empty(), "the target has none of the operators asked for; it has: ",
                 Join(scope_.abilities.ops));
    for (const Finding& known : campaign.known) triage_.Expect(known);
    if (!plan_.corpus.empty()) std::filesystem::create_directories(plan_.corpus);
  }

  Results Run() {
    for (Job& job : jobs_) Start(job);
    while (!results_.interrupted && (!queue_.empty() || std::ranges::any_of(jobs_, Running))) {
      if (queue_.empty())
        std::ranges::find_if(jobs_, Running)->worker->Await(kTickSeconds / plan_.jobs);
      Collect();
      Tick();
      if (queue_.empty() && Overtime() > kGraceSeconds) {
        results_.abandoned_calls = std::ranges::count_if(jobs_, Running);
        break;
      }
      if (!queue_.empty() && !HandleOldest()) break;
    }
    for (Job& job : jobs_) job.worker.reset();
    // After an interrupt, a failure of a new kind is still saved as it is.
    triage_.WindDown();
    while (results_.interrupted && !queue_.empty()) HandleOldest();
    if (!plan_.stop_at_first_failure || results_.findings.empty()) {
      Total();
      results_.findings = triage_.findings();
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

  void Start(Job& job) {
    WorkerState& shared = *job.shared;
    shared.timeout = timeout_;
    shared.call_deadline = 0;
    const auto number = static_cast<int>(&job - jobs_.data());
    job.worker = std::make_unique<Child>(
        [&](int socket) { RunWorker(campaign_.open, scope_, plan_, number, shared, socket); });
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
        HandleDeath(job, Outcome::Without(Status::kTimedOut, ""));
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
    const Fault fault = *FaultOf(end);
    if (failure.law < 0) shared.tally.Record(c, {.state = Verdict::State::kFailed, .outcome = end});
    failure.cause = Cause::Of(c, Judge(c, *scope_.profile), fault.kind);
    failure.detail = {};
    fault.detail.copy(failure.detail.data(), failure.detail.size() - 1);
    failure.seconds = shared.meter.Spent();
    failure.cases = shared.tally.cases;
    shared.isolated.Add(c.op);
    queue_.push_back({failure, &job, true});
  }

  // False ends the run.
  bool HandleOldest() {
    // A worker waits on a costly failure, so with a clock running those go first.
    auto next = plan_.seconds > 0 ? std::ranges::find_if(
                                        queue_, [](const Pending& p) { return p.failure.Costly(); })
                                  : queue_.end();
    if (next == queue_.end()) next = queue_.begin();
    const auto [failure, job, worker_died] = *next;
    queue_.erase(next);
    if (plan_.stop_at_first_failure) {
      results_.findings.push_back({.cause = failure.cause});
      results_.tally.cases = failure.cases;
      results_.seconds = failure.seconds;
      return false;
    }
    if (Overtime() > 0) triage_.WindDown();
    const std::optional<Cause> cause = triage_.Handle(failure, timeout_);
    if (!failure.Costly()) return true;
    WorkerState& shared = *job->shared;
    if (cause) {
      const auto known = std::span(shared.costly).first(shared.costly_count);
      const auto same = [&](const Cause& other) { return other.Signature() == cause->Signature(); };
      if (std::ranges::none_of(known, same) && known.size() < shared.costly.size()) {
        shared.costly[shared.costly_count++] = *cause;
      }
    } else {
      ++results_.slow_calls;
      shared.timeout = timeout_ *= 2;
    }
    if (Overtime() > 0)
      job->worker.reset();
    else if (worker_died && !results_.interrupted)
      Start(*job);
    else if (Running(*job))
      Send(job->worker->socket(), "go on");
    return true;
  }

  // How far the run is past its time, once shrinking has had a little extra.
  double Overtime() const {
    const WorkerState& shared = *jobs_.front().shared;
    if (plan_.seconds == 0 || !shared.started) return 0;
    return shared.meter.Spent() - plan_.seconds - std::clamp(plan_.seconds / 10, 1.0, 10.0);
  }

  // True to hurry.
  bool Tick() {
    if (Now() >= next_tick_) {
      next_tick_ = Now() + kTickSeconds;
      Collect();
      Total();
      results_.interrupted = results_.interrupted || campaign_.progress(results_);
    }
    return results_.interrupted || Overtime() > kGraceSeconds;
  }

  void Total() {
    results_.tally = {};
    for (const Job& job : jobs_) results_.tally += job.shared->tally;
    if (!jobs_.front().shared->started) return;
    if (start_ == 0) start_ = Now() - (plan_.seconds > 0 ? jobs_.front().shared->meter.Spent() : 0);
    results_.seconds = Now() - start_;
  }

  const Campaign& campaign_;
  const Plan& plan_;
  Scope scope_;
  Triage triage_;
  double timeout_;
  std::vector<Job> jobs_;
  std::deque<Pending> queue_;
  Results results_;
  double start_ = 0;
  double next_tick_ = 0;
};

}  // namespace

Results RunCampaign(const Campaign& campaign) { return Supervisor(campaign).Run(); }

}  // namespace tiebreak
