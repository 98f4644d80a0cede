#include <algorithm>
#include <functional>
#include <iterator>

#include "cli/report/describe.h"
#include "cli/runs/local_paths.h"
#include "cli/runs/runs.h"
#include "cli/terminal.h"
#include "fuzz/triage/triage.h"

namespace tiebreak {
namespace {

constexpr int kMostAcceptRounds = 5;

std::string ProgressLine(const Results& results, const RunSettings& settings, int64_t found) {
  const auto rate = static_cast<int64_t>(static_cast<double>(results.tally.cases) /
                                         std::max(results.seconds, 0.1));
  return Cat(Fixed(results.seconds, 0),
             settings.seconds > 0 ? Cat(" of ", Fixed(settings.seconds, 0)) : "",
             " s: ", Grouped(results.tally.cases), " cases, ", Grouped(rate), " a second, ",
             Grouped(results.obligations.met), " of ", Grouped(results.obligations.possible),
             " items of the plan, ", found, " found");
}

// `part` says which, if the target has several.
Run Fuzz(const LoadedTarget& loaded, const std::string& part, const RunSettings& settings,
         Demands demands, const OutputFlags& output, const KnownFaults& known,
         std::optional<int> terminal) {
  Run run(loaded);
  run.settings = settings;
  run.demands = demands;
  run.stale = known.stale();
  run.others = known.others();
  const std::string& version = loaded.abilities().version;
  Print(
      Printable(Cat("Fuzzing ", loaded.name, version.empty() ? "" : " ", version, part,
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

// Such as " (avx2, sse4: argmax of f32)".
std::string DescribePart(const LoadedTarget& part) {
  std::vector<std::string> names;
  for (const auto& member : part.group) names.push_back(member->abilities().variant.value_or(""));
  std::vector<std::string> calls;
  for (const Op op : part.abilities().ops)
    calls.push_back(Cat(op, " of ", DescribeTypes(ValueTypes(part.abilities(), op))));
  return Cat(" (", Join(names), names.front().empty() ? "" : ": ", Join(calls), ")");
}

}  // namespace

void FuzzParts(const Parts& parts, const RunSettings& settings, Demands demands,
               const OutputFlags& output, std::optional<int> terminal, Report& report) {
  std::vector<const LoadedTarget*> wanted;
  Ops offered;
  for (const LoadedTarget& part : parts) {
    if (part.abilities().ops.HasAny(settings.ops)) wanted.push_back(&part);
    offered = offered | part.abilities().ops;
  }
  if (wanted.empty()) wanted = {&parts.front()};  // Its run says what is wrong.
  const auto share = [&](int64_t count) {
    return (count + std::ssize(wanted) - 1) / std::ssize(wanted);
  };
  RunSettings own = settings;
  own.seconds /= static_cast<double>(wanted.size());
  own.cases = share(settings.cases);
  for (const LoadedTarget* const part : wanted) {
    const Ops elsewhere = offered - part->abilities().ops;
    if (part != wanted.front()) Print("");
    // A run makes other calls once its findings are known, and may find more. So accepting goes on
    // until the same run passes, unless the clock bounds it and no two runs are the same.
    for (int round = 0; round < kMostAcceptRounds; ++round) {
      const KnownFaults known = LoadKnown(*part, parts, output);
      CatchInterrupts();
      const Run run = Fuzz(*part, parts.size() > 1 ? DescribePart(*part) : "", own,
                           {demands.each_compared - elsewhere, share(demands.least_compared)},
                           output, known, terminal);
      if (round == 0) {
        report.runs.push_back(run);
      } else {
        std::ranges::copy_if(run.results.findings,
                             std::back_inserter(report.runs.back().results.findings),
                             std::not_fn(&Finding::known));
      }
      WriteReports(output.reports, report);
      if (!output.accept || report.ExitStatus() == 2) break;
      KnownEdit edit = known.Accept(run.results.findings);
      for (KnownFinding& entry : edit.added)
        entry.scenario.why = WithoutFolders(entry.scenario.why);
      const size_t count = EditKnownFindings(output.known, edit);
      Print(Printable(Cat(output.known.string(), " now has ", count, " known findings.")));
      if (run.NewFindings() == 0 || settings.seconds > 0 || Interrupted()) break;
    }
    if (Interrupted()) break;
  }
}

}  // namespace tiebreak
