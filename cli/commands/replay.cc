#include <algorithm>
#include <iterator>

#include "cli/commands/commands.h"
#include "cli/onnx_folders.h"
#include "cli/runs/replayer.h"
#include "cli/terminal.h"
#include "targets/host/recording.h"

namespace tiebreak {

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
    const Parts parts = LoadTarget(name, target);
    auto* const recording = dynamic_cast<Recording*>(parts.front().group.front().get());
    Replayer replayer(parts, output, listing.inputs.size() == 1);
    for (const Input& input : listing.inputs) {
      try {
        if (input.form != Input::Form::kOnnxFolder) {
          RequireInput(recording == nullptr, input.path.string(),
                       ": only an ONNX test folder holds recorded outputs");
          replayer.Replay(input);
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
    replayer.Finish(report);
  }
  if (!report.errors.empty() && report.runs.front().results.tally.cases > 0) {
    Complain(Cat(report.errors.size(), " of the inputs could not be used; the first is ",
                 report.errors.front()));
  }
  WriteReports(output.reports, report);
  return report.ExitStatus();
}

}  // namespace tiebreak
