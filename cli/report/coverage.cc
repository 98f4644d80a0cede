#include "cli/report/coverage.h"

#include <algorithm>
#include <iterator>
#include <span>

#include "cli/terminal.h"
#include "properties/judged_domain.h"

namespace tiebreak {
namespace {

// Past these, a sentence only counts. The JSON report has every name.
constexpr size_t kMostOperators = 3;
constexpr size_t kMostNames = 5;

std::string Some(const std::vector<std::string>& names) {
  return Join(std::span(names).first(std::min(names.size(), kMostNames)), "; ") +
         (names.size() > kMostNames ? Cat("; and ", names.size() - kMostNames, " more") : "");
}

// An operator with a new finding is left out, since its run fails anyway.
std::vector<std::string> Sentences(const Run& run, std::string_view reason,
                                   std::vector<std::string> PlanReport::* list) {
  std::vector<std::string> sentences;
  size_t items = 0;
  for (const auto& [op, plan] : run.results.plans) {
    if ((plan.*list).empty() || run.HasNewFinding(op)) continue;
    sentences.push_back(Cat("Not tried for ", op, ", ", reason, ": ", Some(plan.*list), "."));
    items += (plan.*list).size();
  }
  if (sentences.size() <= kMostOperators) return sentences;
  return {Cat("Not tried, ", reason, ": ", Grouped(static_cast<int64_t>(items)), " items of ",
              sentences.size(), " operators. A JSON report names them.")};
}

std::string Largest(const OpTally& tally) {
  std::vector<std::string> calls;
  for (const Extents& extents : tally.Largest())
    calls.push_back(Cat(Grouped(extents.rows), " x ", Grouped(extents.length)));
  return Join(calls, "; ");
}

// The calls that `strict` answers, and that only the profile's leave to refuse them keeps out.
RuleSet LeftOutAsInvalid(const Run& run, Op op) {
  RuleSet rules;
  for (const Rule rule :
       RulesOfInvalidCalls(run.profile[op]) - RulesOfInvalidCalls(StrictProfile()[op]))
    rules.AddIf(run.abilities[op].valid_only && OpsUnder(rule).Has(op), rule);
  return rules;
}

}  // namespace

std::vector<std::string> CoverageNotes(const Run& run) {
  std::vector<std::string> notes;
  PlanReport::Share all;
  int64_t spared = 0;
  for (const auto& [op, plan] : run.results.plans) {
    all = {all.met + plan.all.met, all.possible + plan.all.possible};
    spared += run.results.tally[op].spared;
    if (run.results.plans.size() > kMostOperators) continue;
    const std::string of = run.results.plans.size() > 1 ? Cat(" for ", op) : "";
    const std::string& limits = run.abilities[op].text;
    if (!limits.empty()) notes.push_back(Cat("Declared", of, ": ", Printable(limits), "."));
    if (const RuleSet refusable = LeftOutAsInvalid(run, op); !refusable.empty())
      notes.push_back(
          Cat("Not tried", of, ", as only valid calls are made: ", Join(refusable), "."));
    if (const std::string largest = Largest(run.results.tally[op]); !largest.empty())
      notes.push_back(Cat("Largest calls", of, ", as rows x length: ", largest, "."));
  }
  // A call that fails meets its obligations too, so beside a finding the count says little.
  if (all.possible > 0 && run.NewFindings() == 0) {
    notes.push_back(Cat("Covered ", all.met == all.possible ? "all" : Grouped(all.met) + " of the",
                        " ", Grouped(all.possible), " items of the plan."));
  }
  const auto add = [&](std::string_view reason, std::vector<std::string> PlanReport::* list) {
    std::ranges::move(Sentences(run, reason, list), std::back_inserter(notes));
  };
  add("being unsupported", &PlanReport::declined);
  add("being past the limit on elements", &PlanReport::past_limit);
  add("as no valid call was found with", &PlanReport::impossible_sizes);
  add("as each such call met a known fault", &PlanReport::avoided);
  if (spared > 0) {
    notes.push_back(Cat(Grouped(spared),
                        " invalid calls were not made, as others like them failed an assertion on "
                        "the device."));
  }
  return notes;
}

std::vector<std::string> ObligationsLeft(const Run& run) {
  return Sentences(run,
                   run.settings && run.settings->bounded() ? "as the run ended before its plan did"
                                                           : "as no such call could be compared",
                   &PlanReport::left);
}

std::vector<std::string> ShapesLeft(const Run& run) {
  return Sentences(run, "though every run is to try it", &PlanReport::shapes_left);
}

std::vector<std::string> Skipped(const Run& run) {
  std::vector<std::string> sentences;
  for (const Op op : Ops::All()) {
    const OpTally& tally = run.results.tally[op];
    if (tally.skipped == 0) continue;
    sentences.push_back(Cat(Grouped(tally.skipped), " calls of ", op,
                            " were skipped, for example: ", tally.skipped_example.data(), "."));
  }
  std::ranges::move(Sentences(run, "as each such call was skipped", &PlanReport::skipped),
                    std::back_inserter(sentences));
  return sentences;
}

std::vector<std::string> DeclaredPastLimit(const Run& run) {
  return Sentences(run, "being past the limit on elements", &PlanReport::declared_past_limit);
}

}  // namespace tiebreak
