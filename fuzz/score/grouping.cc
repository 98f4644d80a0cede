#include "fuzz/score/grouping.h"

#include <algorithm>
#include <format>
#include <iostream>

#include "fuzz/campaign/campaign.h"
#include "fuzz/triage/known_faults.h"
#include "targets/host/isolate.h"

namespace tiebreak {
namespace {

// Each mutant is paired with this many of the next ones for its operator.
constexpr int kPartners = 2;

class Faulty {
 public:
  explicit Faulty(std::vector<Mutant> mutants)
      : mutants_(std::move(mutants)), group_(Isolate(OpenMutants(mutants_))) {}

  // The new findings, as the command would give them.
  std::vector<Finding> Fuzz(const RunSettings& settings,
                            const std::vector<KnownFinding>& entries = {}) {
    const ScratchFolder out;
    KnownFaults known(entries, group_, StrictProfile(), settings.timeout);
    std::vector<Finding> findings =
        RunCampaign({[&] { return OpenMutants(mutants_); }, &group_, &StrictProfile(), settings,
                     out.path(), known.live()})
            .findings;
    failed_ = std::ranges::any_of(findings, &Finding::count);
    std::erase_if(findings, [](const Finding& finding) { return finding.known; });
    std::ranges::move(known.Regressions(findings, Ops::All()), std::back_inserter(findings));
    return findings;
  }

  std::vector<KnownFinding> Accept(const std::vector<Finding>& findings, double timeout) {
    return KnownFaults({}, group_, StrictProfile(), timeout).Accept(findings);
  }

  // Whether the last run met any fault, known or not.
  bool failed() const { return failed_; }

  bool FailsOn(const Finding& finding, double timeout) {
    group_.front()->Reset();
    group_.front()->SetTimeout(Timeout::OnceHung(timeout));
    return Replay(finding.scenario, *group_.front(), StrictProfile()).failed();
  }

 private:
  std::vector<Mutant> mutants_;
  TargetGroup group_;
  bool failed_ = false;
};

struct Single {
  Mutant mutant;
  std::vector<KnownFinding> accepted;
  bool met_on_next_seed = false;
};

void Note(std::string_view what, std::string_view names, const std::vector<Finding>& findings) {
  std::cout << std::format("{:<12}{}:", what, names);
  for (const Finding& finding : findings) std::cout << ' ' << finding.cause.Signature();
  std::cout << '\n' << std::flush;
}

RunSettings WithNextSeed(RunSettings settings) {
  ++settings.seed;
  return settings;
}

struct PairTotals {
  void Add(const Single& a, const Single& b, const RunSettings& settings) {
    const std::string names = Cat(a.mutant.name, " + ", b.mutant.name);
    Faulty both({a.mutant, b.mutant});
    const std::vector<Finding> found = both.Fuzz(settings);
    const auto shown = [&](const Single& one) {
      Faulty alone({one.mutant});
      return std::ranges::any_of(
          found, [&](const Finding& finding) { return alone.FailsOn(finding, settings.timeout); });
    };
    ++pairs;
    findings += std::ssize(found);
    if (found.size() < 2 || !shown(a) || !shown(b)) {
      ++merged;
      Note("merged", names, found);
    }
    if (both.Fuzz(WithNextSeed(settings), a.accepted).empty()) {
      ++hidden;
      Note("hidden", names, {});
    }
  }

  int64_t pairs = 0;
  int64_t findings = 0;
  int64_t merged = 0;
  int64_t hidden = 0;
};

double Ratio(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<int64_t>(whole, 1));
}

}  // namespace

bool ScoreGrouping(const std::vector<Mutant>& mutants, const RunSettings& settings) {
  std::vector<Single> singles;
  int64_t findings = 0;
  int64_t most = 0;
  int64_t alarms = 0;
  for (const Mutant& mutant : mutants) {
    Faulty subject({mutant});
    const std::vector<Finding> found = subject.Fuzz(settings);
    if (found.size() != 1) Note(found.empty() ? "not reached" : "split", mutant.name, found);
    if (found.empty()) continue;
    findings += std::ssize(found);
    most = std::max(most, std::ssize(found));
    singles.push_back({mutant, subject.Accept(found, settings.timeout)});
    const std::vector<Finding> again =
        subject.Fuzz(WithNextSeed(settings), singles.back().accepted);
    singles.back().met_on_next_seed = subject.failed();
    if (!again.empty()) Note("false alarm", mutant.name, again);
    alarms += again.empty() ? 0 : 1;
  }
  const double each = Ratio(findings, std::ssize(singles));
  std::cout << std::format(
                   "{} of {} mutants gave {} findings: {:.2f} each, and {} at most.\n"
                   "With those accepted, {} gave a new finding on the next seed.\n",
                   singles.size(), mutants.size(), findings, each, most, alarms)
            << std::flush;

  // One that takes every call leaves none for its partner, and one met by luck says nothing.
  std::erase_if(singles, [](const Single& single) {
    return single.mutant.unchecked || !single.met_on_next_seed;
  });
  PairTotals totals;
  for (auto a = singles.begin(); a != singles.end(); ++a) {
    int partners = 0;
    for (auto b = a + 1; b != singles.end() && partners < kPartners; ++b) {
      if (b->mutant.op != a->mutant.op) continue;
      ++partners;
      totals.Add(*a, *b, settings);
    }
  }
  std::cout << std::format(
      "{} pairs in one operator gave {} findings: {:.2f} for each fault. {} were taken for one "
      "fault.\n"
      "With the first of a pair accepted, {} hid the second.\n",
      totals.pairs, totals.findings, Ratio(totals.findings, 2 * totals.pairs), totals.merged,
      totals.hidden);
  return each <= 1.1 && Ratio(totals.findings, 2 * totals.pairs) <= 1.1 &&
         Ratio(totals.merged, totals.pairs) <= 0.1;
}

}  // namespace tiebreak
