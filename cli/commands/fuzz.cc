#include <set>

#include "cli/commands/commands.h"
#include "cli/terminal.h"
#include "fuzz/campaign/engine.h"
#include "targets/python/adapter_target.h"

namespace tiebreak {
namespace {

// A folder for each of several targets, though their files may have one name.
Path FolderFor(const std::string& target, std::set<Path>& taken) {
  Path name = Path(target).filename();
  for (int number = 2; !taken.insert(name).second; ++number)
    name = Cat(Path(target).filename().string(), "_", number);
  return name;
}

}  // namespace

int FuzzCommand(const TargetFlags& target, const OutputFlags& output, const RunSettings& settings,
                Demands demands) {
  CheckReports(target, output);
  RequireWritable(output.out / "case.json");
  RequireInput(settings.corpus.empty() || EngineIsGuided(),
               "--corpus needs libFuzzer, and the compiler that built this program has none");
  if (!settings.corpus.empty()) RequireWritable(settings.corpus / "input");
  std::vector<std::string> names = target.targets;
  RequireInput(names.size() == 1 || output.known.empty(), "--known takes one target at a time");
  if (output.accept) RequireWritable(output.known);
  // A mistake in the file should not have to wait for a large library to load.
  if (std::filesystem::exists(output.known)) ReadKnownFindings(output.known);

  Report report;
  std::set<Path> folders;
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string name = names[i];
    const bool several = names.size() > 1;
    try {
      const Parts parts = LoadTarget(name, target);
      OutputFlags own = output;
      if (several) own.out /= FolderFor(name, folders);
      FuzzParts(parts, settings, demands, own,
                target.launcher ? std::optional(target.launcher->second) : std::nullopt, report);
    } catch (const SeveralKernels& kernels) {
      names.insert(names.begin() + static_cast<ptrdiff_t>(i) + 1, kernels.targets.begin(),
                   kernels.targets.end());
    } catch (const InputError& error) {
      if (!several) throw;
      Complain(report.errors.emplace_back(error.what()));
      WriteReports(output.reports, report);
    }
    if (Interrupted()) break;
  }
  const int status = output.accept && report.ExitStatus() == 1 ? 0 : report.ExitStatus();
  return status == 0 && Interrupted() ? 2 : status;
}

}  // namespace tiebreak
