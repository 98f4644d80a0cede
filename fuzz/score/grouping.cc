#include "fuzz/score/grouping.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <format>
#include <iostream>
#include <thread>

#include "fuzz/campaign/campaign.h"
#include "fuzz/triage/known_faults.h"
#include "targets/host/isolate.h"
#include "targets/host/shared_memory.h"

namespace tiebreak {
namespace {

// Large cases are slow, so a mutant gets the first of these limits that reaches it.
constexpr std::array<int64_t, 2> kElementLimits{5000, 70'000};

class Faulty {
 public:
  explicit Faulty(std::vector<Mutant> mutants)
      : mutants_(std::move(mutants)), group_(Isolate(OpenMutants(mutants_))) {}

  // The new findings, as the command would give them.
  std::vector<Finding> Fuzz(const RunSettings& settings, const Path& file = {},
                            bool accept = false) {
    group_.front()->Reset();
    const KnownFaults known(
        file.empty() || accept ? std::vector<KnownFinding>() : ReadKnownFindings(file), {"mutant"},
        group_, StrictProfile(), settings.timeout);
    std::vector<Finding> findings = RunCampaign({[&] { return OpenMutants(mutants_); },
                                                 &group_,
                                                 &StrictProfile(),
                                                 settings,
                                                 {},
                                                 known.live()})
                                        .findings;
    std::ranges::move(known.Changed(findings), std::back_inserter(findings));
    if (accept) EditKnownFindings(file, known.Accept(findings));
    std::erase_if(findings, [](const Finding& finding) { return finding.known; });
    return findings;
  }

  bool FailsOn(const Finding& finding, double timeout) {
    group_.front()->Reset();
    group_.front()->SetTimeout(Timeout::OnceHung(timeout));
    return Replay(finding.scenario, *group_.front(), StrictProfile()).failed();
  }

 private:
  std::vector<Mutant> mutants_;
  TargetGroup group_;
};

// Shared between the processes.
struct Totals {
  std::array<std::atomic<int64_t>, 1024> findings;  // Of each mutant.
  std::array<std::atomic<int64_t>, 1024> elements;  // The limit at which it was found.
  std::atomic<int64_t> alarms;
  std::atomic<int64_t> pair_findings;
  std::atomic<int64_t> merged;
  std::atomic<int64_t> hidden;
};

// Calls `job` with each number below `count`, in one process more than there are cores, as the
// runs on hangs mostly wait.
void InParallel(size_t count, const std::function<void(size_t)>& job) {
  const auto next = MakeShared<std::atomic<size_t>>();
  std::vector<pid_t> processes(std::thread::hardware_concurrency() + 1);
  for (pid_t& process : processes) {
    process = fork();
    if (process != 0) continue;
    try {
      for (size_t i = (*next)++; i < count; i = (*next)++) job(i);
    } catch (const std::exception& error) {
      std::cerr << error.what() << '\n';
      _exit(1);
    }
    _exit(0);
  }
  for (const pid_t process : processes) {
    int status = 1;
    waitpid(process, &status, 0);
    RequireInput(status == 0, "a process of the score failed");
  }
}

void Note(std::string_view what, std::string_view names, const std::vector<Finding>& findings) {
  std::string line = std::format("{:<12}{}:", what, names);
  for (const Finding& finding : findings) line += " " + finding.Signature();
  std::cout << line + '\n' << std::flush;
}

double Ratio(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<int64_t>(whole, 1));
}

class Grouping {
 public:
  Grouping(const std::vector<Mutant>& mutants, const GroupingSettings& settings)
      : mutants_(mutants), settings_(settings) {}

  bool ScoreSingles() {
    InParallel(mutants_.size(), [&](size_t i) { Single(i); });
    int64_t reached = 0;
    int64_t findings = 0;
    int64_t most = 0;
    for (const int64_t count : totals_->findings) {
      reached += count > 0 ? 1 : 0;
      findings += count;
      most = std::max(most, count);
    }
    std::cout << std::format(
                     "{} of {} mutants gave {} findings: {:.2f} each, and {} at most.\n"
                     "With those accepted, {} gave a new finding on any of {} other seeds.\n",
                     reached, mutants_.size(), findings, Ratio(findings, reached), most,
                     totals_->alarms.load(), settings_.other_seeds)
              << std::flush;
    return Ratio(findings, reached) <= 1.05 && totals_->alarms == 0;
  }

  bool ScorePairs() {
    std::vector<std::pair<size_t, size_t>> pairs;
    for (size_t a = 0; a < mutants_.size(); ++a) {
      for (size_t b = 0; b < mutants_.size(); ++b) {
        if (a != b && mutants_[a].op == mutants_[b].op && Pairs(a) && Pairs(b))
          pairs.emplace_back(a, b);
      }
    }
    std::ranges::sort(pairs, {},
                      [&](auto pair) { return Hash(settings_.run.seed, pair.first, pair.second); });
    pairs.resize(std::min<size_t>(pairs.size(), settings_.pairs));
    InParallel(pairs.size(), [&](size_t i) { Pair(pairs[i].first, pairs[i].second); });
    std::cout << std::format(
        "{} pairs in one operator gave {} findings: {:.2f} for each fault. {} were taken for one "
        "fault.\n"
        "With the first of a pair accepted, {} hid the second.\n",
        pairs.size(), totals_->pair_findings.load(),
        Ratio(totals_->pair_findings, 2 * std::ssize(pairs)), totals_->merged.load(),
        totals_->hidden.load());
    return totals_->hidden == 0 && Ratio(totals_->merged, std::ssize(pairs)) <= 0.02;
  }

 private:
  Path KnownFile(size_t mutant) const { return folder_.path() / Cat(mutant, ".json"); }
  // One that takes every call leaves none for its partner.
  bool Pairs(size_t i) const { return totals_->findings[i] > 0 && !mutants_[i].unchecked; }

  void Single(size_t i) {
    const Mutant& mutant = mutants_[i];
    Faulty subject({mutant});
    RunSettings run = settings_.run;
    std::vector<Finding> found;
    for (const int64_t elements : kElementLimits) {
      totals_->elements.at(i) = run.max_elements = elements;
      found = subject.Fuzz(run, KnownFile(i), true);
      if (!found.empty()) break;
    }
    totals_->findings.at(i) = std::ssize(found);
    if (found.size() != 1) Note(found.empty() ? "not reached" : "split", mutant.name, found);
    for (int seed = 0; seed < settings_.other_seeds && !found.empty(); ++seed) {
      ++run.seed;
      const std::vector<Finding> again = subject.Fuzz(run, KnownFile(i));
      if (again.empty()) continue;
      Note("false alarm", Cat(mutant.name, " on seed ", run.seed), again);
      ++totals_->alarms;
      return;
    }
  }

  void Pair(size_t a, size_t b) {
    const std::string names = Cat(mutants_[a].name, " + ", mutants_[b].name);
    Faulty both({mutants_[a], mutants_[b]});
    const auto shows = [&](const std::vector<Finding>& findings, size_t mutant) {
      Faulty alone({mutants_[mutant]});
      return std::ranges::any_of(findings, [&](const Finding& finding) {
        return alone.FailsOn(finding, settings_.run.timeout);
      });
    };
    RunSettings run = settings_.run;
    run.max_elements = std::max(totals_->elements[a], totals_->elements[b]);
    const std::vector<Finding> found = both.Fuzz(run);
    totals_->pair_findings += std::ssize(found);
    if (found.size() < 2 || !shows(found, a) || !shows(found, b)) {
      ++totals_->merged;
      Note("merged", names, found);
    }
    if (const std::vector<Finding> rest = both.Fuzz(run, KnownFile(a)); !shows(rest, b)) {
      ++totals_->hidden;
      Note("hidden", names, rest);
    }
  }

  const std::vector<Mutant>& mutants_;
  const GroupingSettings& settings_;
  ScratchFolder folder_;
  std::shared_ptr<Totals> totals_ = MakeShared<Totals>();
};

}  // namespace

bool ScoreGrouping(const std::vector<Mutant>& mutants, const GroupingSettings& settings) {
  Grouping grouping(mutants, settings);
  const bool singles = grouping.ScoreSingles();
  return grouping.ScorePairs() && singles;
}

}  // namespace tiebreak
