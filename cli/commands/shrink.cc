#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/inputs.h"
#include "cli/report/report.h"
#include "cli/terminal.h"
#include "fuzz/triage/diagnosis.h"
#include "fuzz/triage/replay.h"
#include "fuzz/triage/triage.h"

namespace tiebreak {

int ShrinkCommand(const TargetFlags& target, const OutputFlags& output, const Path& path,
                  double seconds) {
  CheckReports(target, output, {path});
  RequireWritable(output.out / "case.json");
  const LoadedTarget loaded = LoadTarget(target.targets.front(), target);
  Scenario scenario = ReadOneInput(path, Scope(loaded.abilities(), loaded.profile));
  // The reference, not the file, says what the smaller cases should give.
  scenario.expected.reset();
  scenario.expects_error = false;
  Report report{{Run(loaded)}};
  Run& run = report.runs.front();
  const std::optional<Finding> original =
      FindingIn(scenario, loaded.group, loaded.profile, [&](const Verdict& verdict) {
        RequireInput(verdict.judged(), path.string(),
                     ": it cannot be run: ", verdict.outcome.message);
        run.results.tally.Record(scenario.call, verdict);
      });
  if (original) {
    CatchInterrupts();
    Target& member = **std::ranges::find(loaded.group, original->target, &Target::name);
    Meter meter(false);
    Diagnosis diagnosis(member, loaded.profile, {loaded.timeout, kDefaultMaxElements, &meter, [] {
                                                   return Interrupted() ? 0 : HUGE_VAL;
                                                 }});
    std::optional<Finding> finding = diagnosis.ShrinkAlone(scenario, seconds);
    if (finding && !diagnosis.Confirm(*finding))
      finding = diagnosis.ShrinkAfresh(scenario.call, seconds);
    if (!finding) finding = diagnosis.ShrinkWithHistory(scenario, seconds);
    RequireInput(finding.has_value(), path.string(), ": it failed once, but not again");
    diagnosis.Survey(*finding, std::max(seconds - meter.Spent(), 1.0));
    CompareMembers(*finding, loaded.group, loaded.profile);
    Save(*finding, output.out);
    run.results.seconds = meter.Spent();
    Print(FindingText(run, *finding));

    run.results.findings.push_back(std::move(*finding));
  } else {
    Print(Printable(
        Cat(path.string(), " passes on ", loaded.name, ", so there is nothing to shrink.")));
  }
  WriteReports(output.reports, report);
  return report.ExitStatus();
}

}  // namespace tiebreak
