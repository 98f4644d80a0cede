#include <algorithm>
#include <format>

#include "cli/commands/commands.h"
#include "cli/known.h"
#include "cli/report/report.h"
#include "cli/terminal.h"

namespace tiebreak {
namespace {

std::string ProgressLine(const Results& results, const Plan& plan, int64_t found) {
  const auto rate = static_cast<int64_t>(static_cast<double>(results.tally.cases) /
                                         std::max(results.seconds, 0.1));
  return Cat(std::format("{:.0f}", results.seconds),
             plan.seconds > 0 ? Cat(" of ", std::format("{:.0f}", plan.seconds)) : "",
             " s: ", Grouped(results.tally.cases), " cases, ", Grouped(rate), " a second, ", found,
             " found");
}

Run Fuzz(const LoadedTarget& loaded, const Plan& plan, const Path& out, const Path& known_file,
         const std::vector<KnownFinding>& known) {
  Run run(loaded);
  run.wanted = plan.ops;
  run.seed = plan.seed;
  const std::string& version = loaded.abilities().version;
  Print(Printable(Cat("Fuzzing ", loaded.name, version.empty() ? "" : " ", version,
                      " under the profile ", run.profile, " with seed ", plan.seed, ".")));
  Campaign campaign{loaded.open, &loaded.group, &loaded.profile,
                    plan,        out,           CheckKnown(known, known_file, loaded, run)};
  campaign.plan.timeout = loaded.timeout;
  int64_t found = 0;
  campaign.progress = [&](const Results& results) {
    ShowProgress(ProgressLine(results, plan, found));
    return Interrupted();
  };
  campaign.found = [&](const Finding& finding) {
    ++found;
    Print("\n" + FindingText(run, finding));
  };
  run.results = RunCampaign(campaign);
  Print("\n" + SummaryText(run));
  return run;
}

}  // namespace

int FuzzCommand(const TargetFlags& target, const OutputFlags& output, const Plan& plan,
                bool accept) {
  CheckReportPaths(output.reports);
  RequireWritable(output.out / "case.json");
  const bool several = target.targets.size() > 1;
  RequireInput(!several || output.known.empty(), "a known-findings file belongs to one target");
  std::vector<KnownFinding> known;
  if (accept) RequireWritable(output.known);
  if (!output.known.empty() && (!accept || std::filesystem::exists(output.known)))
    known = ReadKnownFindings(output.known);

  Report report;
  for (const std::string& name : target.targets) {
    try {
      const LoadedTarget loaded = LoadTarget(name, target);
      CatchInterrupts();
      const Path out = several ? output.out / Path(name).filename() : output.out;
      report.runs.push_back(Fuzz(loaded, plan, out, output.known, known));
    } catch (const InputError& error) {
      if (!several) throw;
      Complain(report.errors.emplace_back(error.what()));
    }
    WriteReports(output.reports, report);
    if (Interrupted()) break;
  }
  if (!accept || report.ExitStatus() == 2) return report.ExitStatus();
  known = Accepted(known, report.runs.front());
  WriteKnownFindings(output.known, known);
  Print(Printable(Cat(output.known.string(), " now has ", known.size(), " known findings.")));
  return 0;
}

}  // namespace tiebreak
