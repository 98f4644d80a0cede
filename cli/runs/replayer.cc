#include "cli/runs/replayer.h"

#include <tuple>
#include <utility>

#include "cli/terminal.h"
#include "core/files/case_file.h"
#include "fuzz/triage/replay.h"
#include "fuzz/triage/triage.h"
#include "targets/host/recording.h"

namespace tiebreak {
namespace {

constexpr int kMostRemarks = 20;
constexpr size_t kMostFilesNamed = 5;

}  // namespace

class Replayer::OfPart {
 public:
  OfPart(const LoadedTarget& loaded, const Parts& parts, const OutputFlags& output, bool only_input)
      : loaded_(loaded),
        scope_(loaded.abilities(), loaded.profile),
        output_(output),
        only_input_(only_input),
        run_(loaded),
        known_(LoadKnown(loaded, parts, output)),
        triage_(loaded.group, loaded.profile, {.budget = {loaded.timeout, kDefaultMaxElements}}) {
    run_.stale = known_.stale();
    run_.others = known_.others();
    for (const Finding& known : known_.live()) {
      triage_.Expect(known);
      to_group_.Add(known.cause.op);
    }
  }

  const Scope& scope() const { return scope_; }
  bool used() const { return used_; }

  void Replay(const Input& input, const Scenario& scenario) {
    used_ = true;
    if (!scenario.before.empty()) {
      for (const auto& member : loaded_.group) member->Reset();
    }
    std::optional<Finding> finding =
        FindingIn(scenario, loaded_.group, loaded_.profile, [&](const Verdict& verdict) {
          run_.results.tally.Record(scenario.call, verdict);
          if (verdict.passed() ? only_input_ : !verdict.failed() && remarks_++ < kMostRemarks) {
            Print(Cat(Printable(input.path.string()), ": ", Remark(scenario, verdict)));
          }
        });
    if (!finding) return;
    Add({input, *finding});
    // An entry of one variant excuses no other.
    if (!loaded_.abilities().variant || known_.live().empty()) return;
    for (const auto& member : loaded_.group) {
      if (member->name() == finding->target || !finding->Concerns(*member)) continue;
      if (std::optional<Finding> own =
              FindingIn(scenario, {&member, 1}, loaded_.profile, [](const Verdict&) {})) {
        std::tie(own->failing, own->agreeing) = std::tie(finding->failing, finding->agreeing);
        Add({input, std::move(*own)});
      }
    }
  }

  Run Finish() {
    for (auto& [op, failed] : lone_) Count(Cat(op), std::move(failed));
    for (auto& [input, finding] : faults_) {
      finding.file = input.path;
      if (input.form != Input::Form::kCaseFile) {
        const Path whole =
            (std::filesystem::absolute(input.path) / "").lexically_normal().parent_path();
        finding.file = AddCaseFile(output_.out, whole.filename().string(), finding.scenario);
        if (loaded_.name == Recording::kName) finding.recording = input.path;
      }
      if (!finding.known)
        Print(Cat("\n", Printable(input.path.string()), ": ", FindingText(run_, finding), "\n"));
      run_.results.findings.push_back(std::move(finding));
    }
    for (Finding& finding : known_.Changed(run_.results.findings)) {
      Save(finding, output_.out);
      Print(Cat("\n", FindingText(run_, finding), "\n"));
      run_.results.findings.push_back(std::move(finding));
    }
    run_.results.seconds = meter_.Spent();
    Print("\n" + SummaryText(run_));
    return std::move(run_);
  }

 private:
  struct Failed {
    Input input;
    Finding finding;
  };

  void Add(Failed failed) {
    failed.finding.replayed = true;
    const Op op = failed.finding.cause.op;
    // Neither a recorded answer nor a file's own expectation can be shrunk.
    if (loaded_.name == Recording::kName || failed.finding.fault.broke == "expected") {
      const std::string signature = failed.finding.Signature();
      return Count(signature, std::move(failed));
    }
    // A lone failure needs no grouping, so it waits for a second.
    if (const auto lone = lone_.extract(op)) {
      to_group_.Add(op);
      Group(std::move(lone.mapped()));
    }
    if (to_group_.Has(op)) return Group(std::move(failed));
    lone_.emplace(op, std::move(failed));
  }

  void Group(Failed failed) {
    Finding& finding = failed.finding;
    const std::optional<size_t> fault = triage_.Handle(ObservationOf(finding, loaded_.group));
    if (fault) {
      finding.known = triage_[*fault].known;
      finding.explanations = triage_[*fault].explanations;
    }
    Count(fault ? Cat(*fault) : "slow", std::move(failed));
  }

  // The smallest input of each fault stands for the others.
  void Count(const std::string& fault, Failed failed) {
    const auto [position, is_new] = positions_.try_emplace(fault, faults_.size());
    if (is_new) return faults_.push_back(std::move(failed));
    Failed& kept = faults_[position->second];
    if (failed.finding.scenario.call.ElementTotal() < kept.finding.scenario.call.ElementTotal()) {
      failed.finding.more_files = std::move(kept.finding.more_files);
      std::swap(kept, failed);
    }
    kept.finding.count += failed.finding.count;
    kept.finding.types = kept.finding.types | failed.finding.types;
    if (kept.finding.more_files.size() < kMostFilesNamed)
      kept.finding.more_files.push_back(failed.input.path);
  }

  static std::string Remark(const Scenario& scenario, const Verdict& verdict) {
    if (verdict.state == Verdict::State::kUnsupported)
      return Cat("unsupported: ", Printable(verdict.outcome.message));
    if (!verdict.judged())
      return Cat(verdict.outcome.answered() ? "not judged: " : "not run: ",
                 verdict.outcome.message);
    if (verdict.open_rule)
      return Cat("passed; it differs from strict, but the profile leaves ", *verdict.open_rule,
                 " open");
    if (verdict.outcome.answered()) return "passed";
    return Cat("an error, rightly refused: ", Judge(scenario.call, StrictProfile()).strict_error());
  }

  const LoadedTarget& loaded_;
  Scope scope_;
  const OutputFlags& output_;
  bool only_input_;
  Meter meter_{false};
  Run run_;
  KnownFaults known_;
  Triage triage_;
  bool used_ = false;
  int remarks_ = 0;
  Ops to_group_;
  std::map<Op, Failed> lone_;
  std::vector<Failed> faults_;
  std::map<std::string, size_t> positions_;  // In `faults_`.
};

Replayer::Replayer(const Parts& parts, const OutputFlags& output, bool only_input) : parts_(parts) {
  for (const LoadedTarget& part : parts)
    of_part_.push_back(std::make_unique<OfPart>(part, parts, output, only_input));
}

Replayer::~Replayer() = default;

void Replayer::Replay(const Input& input) {
  std::optional<Scenario> scenario;
  for (size_t i = 0; i < parts_.size(); ++i) {
    if (!scenario || input.form == Input::Form::kRaw)
      scenario = ReadInput(input, of_part_[i]->scope());
    if (IsFor(scenario->call, parts_[i], parts_))
      Within(input.path.string(), [&] { of_part_[i]->Replay(input, *scenario); });
  }
}

void Replayer::Replay(const Input& input, const Scenario& scenario) {
  for (size_t i = 0; i < parts_.size(); ++i) {
    if (IsFor(scenario.call, parts_[i], parts_)) of_part_[i]->Replay(input, scenario);
  }
}

void Replayer::Finish(Report& report) {
  const bool none = std::ranges::none_of(of_part_, &OfPart::used);
  for (const auto& part : of_part_) {
    if (part->used() || (none && part == of_part_.front())) report.runs.push_back(part->Finish());
  }
}

}  // namespace tiebreak
