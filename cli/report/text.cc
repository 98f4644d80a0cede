// The report on the terminal.
#include <algorithm>

#include "cli/report/coverage.h"
#include "cli/report/describe.h"
#include "cli/report/report.h"
#include "cli/terminal.h"

namespace tiebreak {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string ComparisonText(const Comparison& comparison) {
  Rows rows{{"  at      ", ""},
            {"  expected", comparison.expected},
            {"  actual", comparison.actual},
            {"", ""}};
  for (const Comparison::Cell& cell : comparison.cells) {
    rows[0].push_back(Cat(cell.position));
    rows[1].push_back(cell.expected);
    rows[2].push_back(cell.actual);
    rows[3].emplace_back(cell.differs ? "^" : "");
  }
  if (comparison.cells.size() < 2 ||
      std::ranges::none_of(comparison.cells, &Comparison::Cell::differs))
    rows.pop_back();
  if (comparison.cells.empty() || comparison.cells.front().position == 0) rows.erase(rows.begin());
  const std::string title = comparison.result.empty() ? "" : Cat("\n  ", comparison.result, ":");
  return title + "\n" + Table(rows, "ll" + std::string(comparison.cells.size(), 'r'));
}

std::string Count(int64_t count) { return count == 0 ? "-" : Grouped(count); }

DTypes TypesCompared(const OpTally& tally) {
  DTypes types;
  for (const DType dtype : kAllTypes)
    types.AddIf(tally.compared[static_cast<size_t>(dtype)] > 0, dtype);
  return types;
}

std::string OperatorTable(const Run& run) {
  Rows rows{{"operator", "compared", "types", "rank", "longest axis", "refused", "unsupported",
             "undefined", "findings"}};
  for (const Op op : run.Offered()) {
    const OpTally& tally = run.results.tally[op];
    const DTypes types = TypesCompared(tally);
    const auto findings =
        std::ranges::count(run.results.findings, op, [](const Finding& f) { return f.cause.op; });
    const bool vast = tally.longest_axis >= int64_t{1} << 33;
    rows.push_back(
        {Cat(op), Count(tally.Compared()), types.empty() ? "-" : DescribeTypes(types),
         Cat(tally.largest_rank),
         vast ? Cat("2^", BitWidth(tally.longest_axis) - 1) : Grouped(tally.longest_axis),
         Count(tally.Refused()), Count(tally.Unsupported()), Count(tally.undefined),
         Count(findings)});
  }
  return rows.size() > 1 ? Table(rows, "lrlrrrrrr") + "\n\n" : "";
}

std::string Plural(int64_t count, std::string_view noun) {
  return Cat(Grouped(count), " ", noun, count == 1 ? "" : "s");
}

// What the table would say of one operator.
std::string OperatorSentence(Op op, const OpTally& tally) {
  std::vector<std::string> others;
  for (const auto& [count, what] : {std::pair(tally.Refused(), " rightly refused"),
                                    {tally.Unsupported(), " unsupported"},
                                    {tally.undefined, " undefined under the profile"}}) {
    if (count > 0) others.push_back(Grouped(count) + what);
  }
  return Cat("Compared ", Plural(tally.Compared(), "call"), " of ", op,
             tally.Compared() > 0 ? Cat(" in ", DescribeTypes(TypesCompared(tally))) : "",
             others.empty() ? "" : "; besides those, ", Join(others), ".\n");
}

std::vector<std::string> Notes(const Run& run) {
  const Tally& tally = run.results.tally;
  std::vector<std::string> notes;
  if (run.members.size() > 1) notes.push_back(Cat("Each case ran on: ", Join(run.members), "."));
  if (!run.contracts.empty())
    notes.push_back(Printable(Cat("In bytes: ", Join(run.contracts, "; "), ".")));
  std::ranges::move(CoverageNotes(run), std::back_inserter(notes));
  std::vector<std::string> reasons;
  std::array<int64_t, kRuleCount> differences{};
  OpTally all;
  for (const Op op : Ops::All()) {
    if (tally[op].omitted.any())
      notes.push_back(
          Cat(op, " gave no ", Join(tally[op].Omitted(op)), ", so those were not tested."));
    const std::string reason = Printable(tally[op].unsupported_example.data());
    if (!reason.empty() && std::ranges::count(reasons, reason) == 0) reasons.push_back(reason);
    std::ranges::transform(tally[op].legal_differences, differences, differences.begin(),
                           std::plus());
    for (const auto& [exception, count] : tally[op].refusals) {
      if (count > 0) all.AddRefusals(exception.data(), count);
    }
  }
  if (!reasons.empty())
    notes.push_back(Cat("Unsupported, for example: ", Join(reasons, "; "), "."));
  std::vector<std::string> open;
  for (const Rule rule : RuleSet::All()) {
    const int64_t count = differences[static_cast<size_t>(rule)];
    if (count > 0) open.push_back(Cat(rule, " (", Grouped(count), ")"));
  }
  if (!open.empty())
    notes.push_back(Cat("Differences from strict that the profile allows: ", Join(open), "."));
  if (run.abilities.interpreted && tally.refused > 0) {
    notes.push_back(
        Cat("Exceptions that counted as refusals: ", Printable(DescribeRefusals(all)), "."));
  }
  for (const Finding& finding : run.results.findings) {
    const std::string count = DescribeCount(finding);
    const std::string what = Cat(
        finding.Signature(),
        finding.explanations.empty() ? "" : ": the kernel " + finding.explanations.front().Words(),
        count.empty() ? "" : ", " + count);
    notes.push_back((finding.known ? "Known: " : Painted(Colour::kRed, "Found: ")) + what);
  }
  if (run.results.untraced > 0) {
    notes.push_back(Cat("Not shrunk, and so counted in no finding: ", Grouped(run.results.untraced),
                        " more failures."));
  }
  for (const std::string& warning : run.Warnings())
    notes.push_back(Painted(Colour::kYellow, Cat("Warning: ", Printable(warning))));
  for (const std::string& shortfall : run.Shortfalls())
    notes.push_back(Painted(Colour::kRed, Printable(shortfall)));
  return notes;
}

std::string VerdictText(const Run& run) {
  const Results& results = run.results;
  const int64_t found = run.NewFindings();
  std::string work = Cat(Plural(results.tally.cases, "case"));
  if (!run.settings && results.tally.refused > 0)
    work += Cat(" and ", Plural(results.tally.refused, "right refusal"));
  if (run.settings) {
    work += Cat(" and ", Plural(results.tally.law_checks, "law check"), ", ",
                Fixed(results.seconds, 1), " s, seed ", run.settings->seed);
  }
  if (found == 0 && !run.Shortfalls().empty()) {
    return Cat(Painted(Colour::kRed, "Inconclusive"), " after ", work, ".");
  }
  const std::string verdict = found > 0                  ? Plural(found, "finding")
                              : results.findings.empty() ? "No findings"
                                                         : "No new findings";
  return Cat(Painted(found > 0 ? Colour::kRed : Colour::kGreen, verdict), " in ", work,
             results.interrupted ? "; interrupted." : ".");
}

}  // namespace

std::string ComparisonsText(const Finding& finding) {
  std::string text;
  for (const Comparison& comparison : CompareResults(finding)) text += ComparisonText(comparison);
  return text;
}

std::string FindingText(const Run& run, const Finding& finding) {
  LabelledLines reach = DescribeReach(finding, run.profile);
  // That names the members only where it has compared several.
  if (finding.failing.size() + finding.agreeing.size() <= 1 && run.abilities.variant &&
      finding.target != run.target)
    reach.emplace_back("wrong on", finding.target);
  return Cat(Painted(Colour::kRed, finding.Signature()), Indented(DescribeCase(finding)),
             ComparisonsText(finding), Indented(reach),
             run.in_test ? Indented({{"case", finding.file.string()}})
                         : Indented({{"replay", run.ReplayCommand(finding)}}));
}

std::string SummaryText(const Run& run) {
  std::vector<std::string> lines = Notes(run);
  lines.push_back(VerdictText(run));
  const Ops ops = run.Offered();
  return (ops.size() == 1 ? OperatorSentence(ops.Nth(0), run.results.tally[ops.Nth(0)])
                          : OperatorTable(run)) +
         Join(lines, "\n");
}

}  // namespace tiebreak
