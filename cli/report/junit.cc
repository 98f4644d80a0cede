// The report for CI servers: a suite for each target, and a test for each operator and finding.
#include <algorithm>
#include <sstream>

#include "cli/report/describe.h"
#include "cli/report/markup.h"
#include "cli/report/report.h"
#include "cli/terminal.h"

namespace tiebreak {
namespace {

class Suite {
 public:
  explicit Suite(std::string_view name) : name_(Escaped(name)) {}

  void Pass(std::string_view test, int64_t checks, std::string_view remark) {
    Add(test, Cat("<system-out>", Escaped(remark), "</system-out>"),
        Cat(" assertions=\"", checks, "\""));
  }
  void Warn(std::string_view warning) { warnings_ += Cat("Warning: ", Escaped(warning), "\n"); }
  void Skip(std::string_view test, std::string_view why) {
    Add(test, Element("skipped", why, "", skipped_));
  }
  void Fail(std::string_view test, std::string_view why, const std::string& body) {
    Add(test, Element("failure", why, body, failures_));
  }
  void Break(std::string_view test, std::string_view why) {
    Add(test, Element("error", why, "", errors_));
  }

  std::string Xml(double seconds) const {
    return Cat("  <testsuite name=\"", name_, "\" tests=\"", tests_, "\" failures=\"", failures_,
               "\" errors=\"", errors_, "\" skipped=\"", skipped_, "\" time=\"", Fixed(seconds, 3),
               "\">\n", body_,
               warnings_.empty() ? "" : Cat("    <system-err>", warnings_, "</system-err>\n"),
               "  </testsuite>\n");
  }

 private:
  static std::string Element(std::string_view tag, std::string_view message,
                             const std::string& body, int& count) {
    ++count;
    return Cat("<", tag, " message=\"", Escaped(message), "\">", body, "</", tag, ">");
  }
  void Add(std::string_view test, const std::string& inside, std::string_view attributes = "") {
    ++tests_;
    body_ += Cat("    <testcase classname=\"", name_, "\" name=\"", Escaped(test), "\"", attributes,
                 ">", inside, "</testcase>\n");
  }

  std::string name_;
  std::string body_;
  std::string warnings_;
  int tests_ = 0;
  int failures_ = 0;
  int errors_ = 0;
  int skipped_ = 0;
};

std::string FindingBody(const Run& run, const Finding& finding) {
  std::string body;
  for (const LabelledLines& lines : {DescribeCase(finding),
                                     DescribeReach(finding, run.profile),
                                     {{"replay", run.ReplayCommand(finding)}}}) {
    for (const auto& [label, line] : lines) body += Cat(label, ": ", Escaped(line), "\n");
  }
  std::istringstream comparisons(ComparisonsText(finding));
  for (std::string line; std::getline(comparisons, line);) body += Escaped(line) + "\n";
  return body;
}

std::string RunXml(const Run& run) {
  Suite suite(run.target);
  const std::vector<Finding>& findings = run.results.findings;
  for (const Op op : run.Offered()) {
    if (std::ranges::any_of(findings,
                            [&](const Finding& f) { return f.cause.op == op && !f.known; }))
      continue;
    const OpTally& tally = run.results.tally[op];
    const int64_t compared = tally.Compared();
    if (compared > 0 || (!run.settings && tally.Refused() > 0)) {
      suite.Pass(Name(op), compared,
                 Cat(run.settings && compared < kFewCases ? "Only " : "", Grouped(compared),
                     " cases were compared",
                     tally.Refused() > 0 ? Cat("; refusals: ", DescribeRefusals(tally)) : ""));
    } else if (run.abilities.ops.Has(op)) {
      suite.Skip(Name(op), "no case was compared");
    }
  }
  for (const Finding& finding : findings) {
    if (finding.known) {
      suite.Skip(finding.Signature(), "a known finding");
    } else {
      suite.Fail(finding.Signature(), finding.fault.detail, FindingBody(run, finding));
    }
  }
  for (const std::string& warning : run.Warnings()) suite.Warn(warning);
  if (!run.Shortfalls().empty()) suite.Break("run", Join(run.Shortfalls(), " "));
  return suite.Xml(run.results.seconds);
}

}  // namespace

std::string JunitReport(const Report& report) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"tiebreak\">\n";
  for (const Run& run : report.runs) xml += RunXml(run);
  if (!report.errors.empty()) {
    Suite input("input");
    for (const std::string& error : report.errors)
      input.Break(error.substr(0, error.find(": ")), error);
    xml += input.Xml(0);
  }
  return xml + "</testsuites>\n";
}

}  // namespace tiebreak
