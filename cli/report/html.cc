// The report for people: one page that needs no other file and runs no script.
#include <algorithm>

#include "cli/report/describe.h"
#include "cli/report/markup.h"
#include "cli/report/report.h"
#include "cli/terminal.h"
#include "core/files/case_json.h"

namespace tiebreak {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>tiebreak report</title><style>
:root{color-scheme:light dark;--line:#8885;--good:#2a85;--bad:#e334;--known:#ea24}
body{font:15px/1.5 system-ui,sans-serif;max-width:68rem;margin:2rem auto;padding:0 1rem}
table{border-collapse:collapse;margin:.6rem 0}.scroll{overflow-x:auto}
th,td{padding:.15rem .7rem;text-align:left;vertical-align:top}
.grid th,.grid td{border:1px solid var(--line)}.cells td{text-align:right}
.clean{background:var(--good)}.findings,mark{background:var(--bad)}.known,.thin,.warning{background:var(--known)}
.modest{background:#2a81}
.unsupported,small{opacity:.65}mark{color:inherit;font-weight:700;padding:.1rem .4rem}
section{border-top:1px solid var(--line);margin-top:1.5rem}
h3,pre,.cells td,.facts td{font-family:ui-monospace,monospace;overflow-wrap:anywhere}
.facts th{white-space:nowrap}.facts td,pre{font-size:13px}
pre{background:#8882;padding:.6rem;white-space:pre-wrap}
</style></head><body><h1>tiebreak report</h1>
)";

std::string Tag(std::string_view tag, std::string_view html, std::string_view style = "") {
  return Cat("<", tag, style.empty() ? "" : Cat(" class=\"", style, "\""), ">", html, "</", tag,
             ">");
}

std::string Anchor(const Report& report, const Run& run, const Finding& finding) {
  return Cat("f", &run - report.runs.data(), "-", &finding - run.results.findings.data());
}

std::string MatrixCell(const Report& report, const Run& run, const std::string& member, Op op) {
  std::vector<const Finding*> found;
  for (const Finding& finding : run.results.findings) {
    if (finding.cause.op == op && std::ranges::count(finding.agreeing, member) == 0)
      found.push_back(&finding);
  }
  if (!found.empty()) {
    const bool known = std::ranges::all_of(found, &Finding::known);
    const std::string text = Cat(found.size(), known               ? " known"
                                               : found.size() == 1 ? " finding"
                                                                   : " findings");
    return Tag("td", Cat("<a href=\"#", Anchor(report, run, *found.front()), "\">", text, "</a>"),
               known ? "known" : "findings");
  }
  const OpTally& tally = run.results.tally[op];
  const int64_t compared = tally.Compared();
  const bool thin = run.settings && compared < kFewCases;
  if (compared > 0) {
    return Tag("td", Cat(thin ? "only " : "clean ", Tag("small", Grouped(compared))),
               thin                        ? "thin"
               : compared < 10 * kFewCases ? "modest"
                                           : "clean");
  }
  if (!run.abilities.ops.Has(op)) return Tag("td", "unsupported", "unsupported");
  return run.Offered().Has(op) ? Tag("td", "none compared", "thin")
                               : Tag("td", "not run", "unsupported");
}

std::string Matrix(const Report& report) {
  std::string header = Tag("th", "operator");
  for (const Run& run : report.runs) {
    for (const std::string& member : run.members) header += Tag("th", Escaped(member));
  }
  std::string rows = Tag("tr", header);
  for (const Op op : Ops::All()) {
    std::string row = Tag("th", Name(op));
    for (const Run& run : report.runs) {
      for (const std::string& member : run.members) row += MatrixCell(report, run, member, op);
    }
    rows += "\n" + Tag("tr", row);
  }
  return Tag("div", Tag("table", rows, "grid"), "scroll");
}

std::string Facts(const LabelledLines& lines) {
  std::string rows;
  for (const auto& [label, line] : lines)
    rows += Tag("tr", Tag("th", label) + Tag("td", Escaped(line)));
  return lines.empty() ? "" : Tag("table", rows, "facts");
}

std::string Cells(const Comparison& comparison) {
  std::string positions = Tag("th", "element") + Tag("td", comparison.result);
  std::string expected = Tag("th", "expected") + Tag("td", comparison.expected);
  std::string actual = Tag("th", "actual") + Tag("td", comparison.actual);
  for (const Comparison::Cell& cell : comparison.cells) {
    positions += Tag("td", Tag("small", Cat(cell.position)));
    expected += Tag("td", cell.expected);
    actual += Tag("td", cell.differs ? Tag("mark", cell.actual) : cell.actual);
  }
  return Tag(
      "div",
      Tag("table", Tag("tr", positions) + Tag("tr", expected) + Tag("tr", actual), "grid cells"),
      "scroll");
}

std::string CaseFile(const Finding& finding) {
  bool whole = true;
  const std::string text = FormatJson(ToJson(finding.scenario, [&](const Tensor&) {
    whole = false;
    return std::string();
  }));
  if (!whole) return Tag("p", "The case is too large to show here.");
  std::string html;
  for (size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string::npos;
       start = end + 1) {
    html += Escaped(text.substr(start, end - start)) + "\n";
  }
  return Tag("details", Tag("summary", "The case file") + Tag("pre", html));
}

std::string FindingSection(const Report& report, const Run& run, const Finding& finding) {
  const std::string count = DescribeCount(finding);
  std::string cells;
  for (const Comparison& comparison : CompareResults(finding)) cells += Cells(comparison);
  return Cat("\n<section id=\"", Anchor(report, run, finding), "\">",
             Tag("h3", finding.Signature()),
             Tag("p", Cat(Escaped(run.target), finding.known ? ", known" : "",
                          count.empty() ? "" : ", ", count)),
             Facts(DescribeCase(finding)), cells, Facts(DescribeReach(finding, run.profile)),
             Tag("pre", Escaped(run.ReplayCommand(finding))), CaseFile(finding), "</section>");
}

}  // namespace

std::string HtmlReport(const Report& report) {
  std::string summary;
  std::string sections;
  for (const Run& run : report.runs) {
    summary +=
        Tag("li", Cat(Tag("b", Escaped(run.target)), " ", Escaped(run.abilities.version),
                      " under the profile ", Escaped(run.profile.name()), ": ",
                      Grouped(run.results.tally.cases), " cases in ", Fixed(run.results.seconds, 1),
                      " s; new findings: ", run.NewFindings()));
    for (const std::string& shortfall : run.Shortfalls())
      summary += Tag("li", Escaped(shortfall), "findings");
    for (const std::string& warning : run.Warnings())
      summary += Tag("li", Escaped(warning), "warning");
    for (const Op op : run.abilities.interpreted ? run.Offered() : Ops{}) {
      const std::string refusals = DescribeRefusals(run.results.tally[op]);
      if (!refusals.empty()) summary += Tag("li", Cat("Refusals of ", op, ": ", Escaped(refusals)));
    }
    for (const Finding& finding : run.results.findings)
      sections += FindingSection(report, run, finding);
  }
  for (const std::string& error : report.errors) summary += Tag("li", Escaped(error), "findings");
  return Cat(kHead, Tag("ul", summary), Matrix(report),
             sections.empty() ? "" : Tag("h2", "Findings"), sections, "\n</body></html>\n");
}

}  // namespace tiebreak
