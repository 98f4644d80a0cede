// What a run did not test. Every form of report carries these.
#include <algorithm>

#include "cli/report/coverage.h"
#include "cli/terminal.h"
#include "properties/laws/laws.h"

namespace tiebreak {
namespace {

std::string WhyNoneCompared(const Run& run, Op op) {
  const OpTally& tally = run.results.tally[op];
  if (!run.abilities.ops.Has(op)) return "the target does not have it";
  if (ValueTypes(run.abilities, op).empty())
    return "none of its types is one that the operator takes and the target can be given";
  if (tally.Unsupported() > 0)
    return Cat(Grouped(tally.Unsupported()),
               " were unsupported, for example: ", tally.unsupported_example.data());
  return tally.Refused() + tally.undefined + tally.avoided + tally.skipped > 0
             ? "no valid one was answered"
             : "the run was too short, or every one failed";
}

std::string NoneCompared(const Run& run, Op op) {
  return Cat("No case of ", op, " was compared: ", WhyNoneCompared(run, op), ".");
}

void WarnOfThinOperators(const Run& run, std::vector<std::string>& warnings) {
  std::vector<std::string> thin;
  for (const Op op : run.Offered()) {
    const int64_t compared = run.results.tally[op].Compared();
    if (run.HasNewFinding(op)) continue;
    if (compared == 0 && !run.demands.each_compared.Has(op))
      warnings.push_back(NoneCompared(run, op));
    if (compared > 0 && compared < kFewCases && run.settings->bounded())
      thin.push_back(Cat(op, " (", compared, ")"));
  }
  if (!thin.empty()) warnings.push_back(Cat("Few cases were compared for: ", Join(thin), "."));
}

void WarnOfLengthsNotReached(const Run& run, std::vector<std::string>& warnings) {
  const int64_t limit = run.settings->max_elements;
  if (limit <= kDefaultMaxElements || run.settings->huge) return;
  const int64_t wanted = std::min(limit, Plan::kLongestWithoutHuge);
  if (wanted < limit)
    warnings.push_back(Cat("Without --huge, no axis is longer than ", Grouped(wanted), "."));
  std::vector<std::string> short_of;
  for (const Op op : run.Offered()) {
    const int64_t longest = run.results.tally[op].longest_axis;
    if (longest < wanted) short_of.push_back(Cat(op, " (", Grouped(longest), ")"));
  }
  if (short_of.empty()) return;
  warnings.push_back(
      Cat("The longest axis stayed below --max-elements for: ", Join(short_of),
          ". Only the reductions go that far, as time and the target's own limit allow."));
}

void Extend(std::vector<std::string>& lines, const std::vector<std::string>& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

}  // namespace

bool Run::HasNewFinding(Op op) const {
  return std::ranges::any_of(results.findings, [&](const Finding& finding) {
    return !finding.known && finding.cause.op == op;
  });
}

Ops Run::Offered() const {
  if (settings) return settings->ops & (abilities.ops | demands.each_compared);
  Ops ops;
  for (const Op op : Ops::All()) {
    const OpTally& tally = results.tally[op];
    ops.AddIf(tally.Compared() + tally.Refused() + tally.Unsupported() + tally.undefined > 0, op);
  }
  for (const Finding& finding : results.findings) ops.Add(finding.cause.op);
  return ops;
}

std::vector<std::pair<std::string_view, LawTally>> Run::Laws() const {
  std::vector<std::pair<std::string_view, LawTally>> laws;
  Ops lawful;
  for (const Op op : abilities.ops) lawful.AddIf(!abilities[op].OwnOperator(), op);
  for (size_t i = 0; settings && i < AllLaws().size(); ++i) {
    if (!AllLaws()[i].ops.HasAny(settings->ops & lawful)) continue;
    LawTally& total = laws.emplace_back(AllLaws()[i].name, LawTally()).second;
    for (const OpTally& tally : results.tally.ops) total += tally.laws.at(i);
  }
  return laws;
}

std::vector<std::string> Run::Shortfalls() const {
  std::vector<std::string> shortfalls;
  for (const Op op : demands.each_compared) {
    if (results.tally[op].Compared() == 0 && !HasNewFinding(op))
      shortfalls.push_back(NoneCompared(*this, op));
  }
  if (NewFindings() > 0) return shortfalls;
  const int64_t compared = results.tally.cases;
  // A replayed file may be there to be refused, or to fail as it is known to.
  const bool replayed = !settings && (results.tally.refused > 0 ||
                                      std::ranges::any_of(results.findings, &Finding::count));
  if (results.interrupted) {
    shortfalls.emplace_back("The run was interrupted before its end.");
  } else if (compared == 0 && !replayed) {
    shortfalls.emplace_back(settings ? "Nothing was compared: no valid case was answered."
                                     : "Nothing was compared.");
  } else if (results.gave_up) {
    shortfalls.push_back(
        Cat("Gave up after comparing ", Grouped(compared), " of the ", Grouped(settings->cases),
            " cases asked for: nearly all the others were unsupported or not answered."));
  } else if (compared < demands.least_compared) {
    shortfalls.push_back(Cat("Only ", Grouped(compared),
                             " cases were compared, and --min-compared is ",
                             Grouped(demands.least_compared), "."));
  }
  if (settings && !results.interrupted)
    Extend(shortfalls, settings->bounded() ? ShapesLeft(*this) : ObligationsLeft(*this));
  return shortfalls;
}

std::vector<std::string> Run::Warnings() const {
  std::vector<std::string> warnings = abilities.warnings;
  int64_t avoided = 0;
  int64_t not_run = 0;
  for (const OpTally& tally : results.tally.ops) {
    avoided += tally.avoided;
    not_run += tally.Unsupported() + tally.undefined;
  }
  if (settings) {
    WarnOfThinOperators(*this, warnings);
    WarnOfLengthsNotReached(*this, warnings);
    if (settings->bounded()) Extend(warnings, ObligationsLeft(*this));
    Extend(warnings, DeclaredPastLimit(*this));
  } else if (not_run > 0) {
    warnings.push_back(
        Cat(Grouped(not_run),
            " of the cases could not be judged: unsupported, or undefined under the profile."));
  }
  Extend(warnings, Skipped(*this));
  if (avoided > 0) {
    warnings.push_back(
        Cat(Grouped(avoided),
            " cases were skipped as too like a crash, hang or memory fault already found."));
  }
  if (results.slow_calls > 0) {
    warnings.push_back(
        Cat(results.slow_calls,
            " calls timed out but did not hang again, so the timeout was doubled each "
            "time; consider --timeout."));
  }
  if (results.abandoned_calls > 0) {
    warnings.emplace_back(
        "A call was still running when time ran out; a longer run would judge it.");
  }
  if (results.interrupted && NewFindings() > 0)
    warnings.emplace_back("The run was interrupted before its end.");
  for (const std::string& signature : stale)
    warnings.push_back(Cat("Known, but no longer reproduces: ", signature));
  // The kernel may have been renamed.
  for (const Finding& finding : results.findings) {
    const auto other = others.find(finding.Signature());
    if (finding.known || other == others.end()) continue;
    warnings.push_back(
        Cat(other->first, " is known only for other kernels, such as ", other->second));
  }
  return warnings;
}

}  // namespace tiebreak
