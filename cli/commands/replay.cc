#include <algorithm>
#include <utility>

#include "cli/commands/commands.h"
#include "cli/inputs.h"
#include "cli/known.h"
#include "cli/onnx_folders.h"
#include "cli/report/report.h"
#include "cli/terminal.h"
#include "core/files/case_file.h"
#include "fuzz/triage/replay.h"
#include "targets/host/clock.h"
#include "targets/host/recording.h"

namespace tiebreak {
namespace {

class Replayer {
 public:
  Replayer(const LoadedTarget& loaded, const OutputFlags& output, bool verbose)
      : loaded_(loaded), output_(output), verbose_(verbose), run_(loaded) {
    if (!output.known.empty())
      known_ = CheckKnown(ReadKnownFindings(output.known), output.known, loaded, run_);
  }

  void Replay(const Input& input, const Scenario& scenario) {
    const std::string name = Printable(input.path.string());
    if (!scenario.before.empty()) {
      for (const auto& member : loaded_.group) member->Reset();
    }
    std::optional<Finding> finding =
        FindingIn(scenario, loaded_.group, loaded_.profile, [&](const Verdict& verdict) {
          run_.results.tally.Record(scenario.call, verdict);
          if (!verdict.failed() && verbose_) Print(Cat(name, ": ", Remark(scenario, verdict)));
        });
    if (!finding) return;
    finding->known = std::ranges::any_of(known_, [&](const Finding& known) {
      return known.cause.Signature() == finding->cause.Signature();
    });
    finding->file = input.path;
    if (input.form != Input::Form::kCaseFile) {
      const Path whole =
          (std::filesystem::absolute(input.path) / "").lexically_normal().parent_path();
      finding->file = output_.out / Cat(whole.filename().string(), ".json");
      WriteCaseFile(finding->file, finding->scenario);
      if (loaded_.name == Recording::kName) finding->recording = input.path;
    }
    if (!finding->known) Print(Cat("\n", name, ": ", FindingText(run_, *finding), "\n"));
    run_.results.findings.push_back(std::move(*finding));
  }

  Run Finish() {
    run_.results.seconds = Now() - start_;
    Print("\n" + SummaryText(run_));
    return std::move(run_);
  }

 private:
  static std::string Remark(const Scenario& scenario, const Verdict& verdict) {
    if (verdict.state == Verdict::State::kUnsupported)
      return Cat("unsupported: ", Printable(verdict.outcome.message));
    if (!verdict.compared()) return Cat("not run: ", verdict.outcome.message);
    if (verdict.open_rule)
      return Cat("passed; it differs from strict, but the profile leaves ", *verdict.open_rule,
                 " open");
    if (verdict.outcome.answered()) return "passed";
    return Cat("an error, rightly refused: ", Judge(scenario.call, StrictProfile()).strict_error());
  }

  const LoadedTarget& loaded_;
  const OutputFlags& output_;
  bool verbose_;
  double start_ = Now();
  std::vector<Finding> known_;
  Run run_;
};

}  // namespace

int ReplayCommand(const TargetFlags& target, const OutputFlags& output,
                  const std::vector<Path>& paths) {
  CheckReportPaths(output.reports);
  const Listing listing = ListInputs(paths);
  Report report{.errors = listing.errors};
  for (const std::string& error : listing.errors) Complain(error);
  for (const Path& path : listing.passed_over)
    Print(Printable(Cat(path.string(), ": not a case, so passed over")));
  OnnxFolders onnx(target.python);
  // A folder of raw inputs would otherwise print a line for each of thousands.
  const bool verbose = std::ranges::count(listing.inputs, Input::Form::kRaw, &Input::form) < 20;
  for (const std::string& name : target.targets) {
    const LoadedTarget loaded = LoadTarget(name, target);
    auto* const recording = dynamic_cast<Recording*>(loaded.group.front().get());
    const Scope scope(loaded.abilities(), loaded.profile);
    Replayer replayer(loaded, output, verbose);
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
