#include <algorithm>

#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/report.h"
#include "cli/terminal.h"
#include "fuzz/diagnosis.h"
#include "fuzz/triage.h"

namespace tiebreak {

int ShrinkCommand(const TargetFlags& target, const OutputFlags& output, const Path& path,
                  double seconds) {
  CheckReportPaths(output.reports);
  const Bench bench = OpenBench(target.targets.front(), target);
  Scenario scenario = ReadOneInput(path, Scope(bench.abilities(), bench.profile));
  // The reference, not the file, says what the smaller cases should give.
  scenario.expected.reset();
  scenario.expects_error = false;
  Report report{{Run(bench)}};
  Run& run = report.runs.front();
  const std::optional<Finding> original =
      FindingIn(scenario, bench.panel, bench.profile, [&](const Ruling& ruling) {
        RequireInput(ruling.compared(), path.string(),
                     ": it cannot be run: ", ruling.outcome.message);
        run.results.tally.Record(scenario.call, ruling);
      });
  if (original) {
    CatchInterrupts();
    Target& member = **std::ranges::find(bench.panel, original->target, &Target::name);
    Meter meter(false);
    Diagnosis diagnosis(member, bench.profile, bench.timeout, meter, Interrupted);
    std::optional<Finding> finding = diagnosis.ShrinkAlone(scenario, seconds);
    if (!finding || !diagnosis.Confirm(*finding))
      finding = diagnosis.ShrinkWithHistory(scenario, seconds);
    RequireInput(finding.has_value(), path.string(), ": it failed once, but not again");
    CompareMembers(*finding, bench.panel, bench.profile);
    Save(*finding, output.out);
    run.results.seconds = meter.Spent();
    Print(FindingText(run, *finding));
    if (!finding->minimal)
      Print("Time ran out before it was as small as it can be; shrink it again to go on.");
    run.results.findings.push_back(std::move(*finding));
  } else {
    Print(Printable(
        Cat(path.string(), " passes on ", bench.name, ", so there is nothing to shrink.")));
  }
  WriteReports(output.reports, report);
  return report.ExitStatus();
}

}  // namespace tiebreak
