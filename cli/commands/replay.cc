#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "cli/commands/commands.h"
#include "cli/inputs.h"
#include "cli/onnx_folders.h"
#include "cli/report/report.h"
#include "cli/terminal.h"
#include "core/files/case_file.h"
#include "fuzz/triage/replay.h"
#include "fuzz/triage/triage.h"
#include "targets/host/recording.h"

namespace tiebreak {
namespace {

constexpr int kMostRemarks = 20;
constexpr size_t kMostFilesNamed = 5;

class Replayer {
 public:
  Replayer(const LoadedTarget& loaded, const OutputFlags& output, bool only_input)
      : loaded_(loaded),
        output_(output),
        only_input_(only_input),
        run_(loaded),
        known_(LoadKnown(loaded, output)),
        triage_(loaded.group, loaded.profile, {.budget = {loaded.timeout, kDefaultMaxElements}}) {
    run_.stale = known_.stale();
    run_.others = known_.others();
    for (const Finding& known : known_.live()) {
      triage_.Expect(known);
      to_group_.Add(known.cause.op);
    }
  }

  void Replay(const Input& input, const Scenario& scenario) {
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
    finding->replayed = true;
    Failed failed{input, std::move(*finding)};
    const Op op = scenario.call.op;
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
  const OutputFlags& output_;
  bool only_input_;
  Meter meter_{false};
  Run run_;
  KnownFaults known_;
  Triage triage_;
  int remarks_ = 0;
  Ops to_group_;
  std::map<Op, Failed> lone_;
  std::vector<Failed> faults_;
  std::map<std::string, size_t> positions_;  // In `faults_`.
};

}  // namespace

int ReplayCommand(const TargetFlags& target, const OutputFlags& output,
                  const std::vector<Path>& paths) {
  const Listing listing = ListInputs(paths);
  std::vector<Path> read;
  std::ranges::transform(listing.inputs, std::back_inserter(read), &Input::path);
  CheckReports(target, output, read);
  if (std::ranges::count(listing.inputs, Input::Form::kCaseFile, &Input::form) < std::ssize(read)) {
    RequireWritable(output.out / "case.json");
  }
  Report report{.errors = listing.errors};
  for (const std::string& error : listing.errors) Complain(error);
  for (const Path& path : listing.passed_over)
    Print(Printable(Cat(path.string(), ": not a case, so passed over")));
  OnnxFolders onnx(target.python);
  for (const std::string& name : target.targets) {
    const LoadedTarget loaded = LoadTarget(name, target);
    auto* const recording = dynamic_cast<Recording*>(loaded.group.front().get());
    const Scope scope(loaded.abilities(), loaded.profile);
    Replayer replayer(loaded, output, listing.inputs.size() == 1);
    for (const Input& input : listing.inputs) {
      try {
        if (input.form != Input::Form::kOnnxFolder) {
          RequireInput(recording == nullptr, input.path.string(),
                       ": only an ONNX test folder holds recorded outputs");
          const Scenario scenario = ReadInput(input, scope);
          Within(input.path.string(), [&] { replayer.Replay(input, scenario); });
          continue;
        }
        OnnxTest test = onnx.Read(input.path, recording != nullptr);
        if (test.scenarios.empty())
          Print(
              Printable(Cat(input.path.string(), ": outside the operator table: ", test.obstacle)));
        for (Scenario& scenario : test.scenarios) {
          if (recording != nullptr) recording->Load(*std::exchange(scenario.expected, {}));
          replayer.Replay(input, scenario);
        }
      } catch (const InputError& error) {
        Complain(report.errors.emplace_back(error.what()));
      }
    }
    report.runs.push_back(replayer.Finish());
  }
  if (!report.errors.empty() && report.runs.front().results.tally.cases > 0) {
    Complain(Cat(report.errors.size(), " of the inputs could not be used; the first is ",
                 report.errors.front()));
  }
  WriteReports(output.reports, report);
  return report.ExitStatus();
}

}  // namespace tiebreak
