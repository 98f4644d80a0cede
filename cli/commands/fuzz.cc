#include <algorithm>
#include <format>
#include <set>

#include "cli/commands/commands.h"
#include "cli/report/report.h"
#include "cli/terminal.h"
#include "fuzz/triage/triage.h"
#include "targets/python/adapter_target.h"

namespace tiebreak {
namespace {

std::string ProgressLine(const Results& results, const RunSettings& settings, int64_t found) {
  const auto rate = static_cast<int64_t>(static_cast<double>(results.tally.cases) /
                                         std::max(results.seconds, 0.1));
  return Cat(std::format("{:.0f}", results.seconds),
             settings.seconds > 0 ? Cat(" of ", std::format("{:.0f}", settings.seconds)) : "",
             " s: ", Grouped(results.tally.cases), " cases, ", Grouped(rate), " a second, ",
             Grouped(results.obligations.met), " of ", Grouped(results.obligations.possible),
             " obligations, ", found, " found");
}

Run Fuzz(const LoadedTarget& loaded, const RunSettings& settings, Demands demands,
         const OutputFlags& output, const KnownFaults& known, std::optional<int> terminal) {
  Run run(loaded);
  run.settings = settings;
  run.demands = demands;
  run.stale = known.stale();
  run.others = known.others();
  const std::string& version = loaded.abilities().version;
  Print(
      Printable(Cat("Fuzzing ", loaded.name, version.empty() ? "" : " ", version,
                    " under the profile ", run.profile.name(), " with seed ", settings.seed, ".")));
  Campaign campaign{loaded.open, &loaded.group, &loaded.profile,
                    settings,    output.out,    known.live()};
  for (Finding& finding : campaign.known) finding.file = output.known;
  campaign.settings.timeout = loaded.timeout;
  int64_t found = 0;
  campaign.progress = [&](const Results& results) {
    const std::string line = ProgressLine(results, settings, found);
    // A test's own output is captured until it ends.
    if (terminal) {
      ShowProgressOn(*terminal, Printable(Cat("tiebreak: ", loaded.name, ", ", line)));
    } else {
      ShowProgress(line);
    }
    return Interrupted();
  };
  campaign.found = [&](const Finding& finding) {
    ++found;
    if (!run.in_test) Print("\n" + FindingText(run, finding));
  };
  run.results = RunCampaign(campaign);
  for (Finding& finding : known.Changed(run.results.findings)) {
    Save(finding, output.out);
    campaign.found(run.results.findings.emplace_back(std::move(finding)));
  }
  // A test shows nothing before the end, so it gets each finding once, in its final form.
  for (const Finding& finding : run.results.findings) {
    if (run.in_test && !finding.known) Print("\n" + FindingText(run, finding));
  }
  Print("\n" + SummaryText(run));
  return run;
}

// A folder for each of several targets, though their files may have one name.
Path FolderFor(const std::string& target, std::set<Path>& taken) {
  Path name = Path(target).filename();
  for (int number = 2; !taken.insert(name).second; ++number)
    name = Cat(Path(target).filename().string(), "_", number);
  return name;
}

}  // namespace

int FuzzCommand(const TargetFlags& target, const OutputFlags& output, const RunSettings& settings,
                Demands demands, bool accept) {
  CheckReports(target, output);
  RequireWritable(output.out / "case.json");
  if (!settings.corpus.empty()) RequireWritable(settings.corpus / "input");
  std::vector<std::string> names = target.targets;
  RequireInput(names.size() == 1 || output.known.empty(), "--known takes one target at a time");
  if (accept) RequireWritable(output.known);
  // A mistake in the file should not have to wait for a large library to load.
  if (std::filesystem::exists(output.known)) ReadKnownFindings(output.known);

  Report report;
  std::set<Path> folders;
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string name = names[i];
    const bool several = names.size() > 1;
    try {
      const LoadedTarget loaded = LoadTarget(name, target);
      const KnownFaults known = LoadKnown(loaded, output, accept);
      CatchInterrupts();
      OutputFlags own = output;
      if (several) own.out /= FolderFor(name, folders);
      const Run& run = report.runs.emplace_back(
          Fuzz(loaded, settings, demands, own, known,
               target.launcher ? std::optional(target.launcher->second) : std::nullopt));
      WriteReports(output.reports, report);
      if (accept && report.ExitStatus() != 2) {
        const size_t count = EditKnownFindings(output.known, known.Accept(run.results.findings));
        Print(Printable(Cat(output.known.string(), " now has ", count, " known findings.")));
      }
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
  const int status = accept && report.ExitStatus() == 1 ? 0 : report.ExitStatus();
  return status == 0 && Interrupted() ? 2 : status;
}

}  // namespace tiebreak
