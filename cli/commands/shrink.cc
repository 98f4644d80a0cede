#include "cli/commands/commands.h"
#include "cli/report/report.h"
#include "cli/terminal.h"
#include "fuzz/triage/replay.h"
#include "fuzz/triage/triage.h"

namespace tiebreak {

int ShrinkCommand(const TargetFlags& target, const OutputFlags& output, const Path& path,
                  double seconds) {
  CheckReports(target, output, {path});
  RequireWritable(output.out / "case.json");
  TargetAndCase chosen = LoadTargetFor(path, target);
  const LoadedTarget& loaded = chosen.loaded;
  Scenario& scenario = chosen.scenario;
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
    const Meter clock(false);
    Triage triage(loaded.group, loaded.profile,
                  {.budget = {.timeout = loaded.timeout,
                              .max_elements = kDefaultMaxElements,
                              .work = HUGE_VAL,
                              .hurried = [&] { return Interrupted() || clock.Spent() > seconds; },
                              .seconds_left = [] { return Interrupted() ? 0 : HUGE_VAL; }},
                   .out = output.out});
    RequireInput(triage.Handle(ObservationOf(*original, loaded.group)).has_value(), path.string(),
                 ": it ran past the timeout once, but not again");
    run.results.findings = triage.findings();
    run.results.seconds = clock.Spent();
    for (const Finding& finding : run.results.findings) Print(FindingText(run, finding));
  } else {
    Print(Printable(
        Cat(path.string(), " passes on ", loaded.name, ", so there is nothing to shrink.")));
  }
  WriteReports(output.reports, report);
  return report.ExitStatus();
}

}  // namespace tiebreak
