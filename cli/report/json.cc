// The report for programs; docs/report-fields.md lists the fields.
#include "core/files/json.h"
#include "cli/report/report.h"
#include "fuzz/triage/grade.h"

namespace tiebreak {
namespace {

template <class E, size_t kSize>
Json Counts(const std::array<int64_t, kSize>& counts) {
  Json json = Json::object();
  for (const E key : EnumSet<E>::All()) {
    if (counts[static_cast<size_t>(key)] > 0) json[Name(key)] = counts[static_cast<size_t>(key)];
  }
  return json;
}

Json SpanJson(Span span) { return span.least > span.most ? Json() : Json{span.least, span.most}; }

Json ShareJson(PlanReport::Share share) {
  return {{"met", share.met}, {"possible", share.possible}};
}

void AddPlan(const Run& run, Op op, Json& json) {
  json.update({{"plan", nullptr}, {"workloads", nullptr}, {"learnt", ""}});
  if (!run.results.plans.contains(op)) return;
  const PlanReport& plan = run.results.plans.at(op);
  const auto both = [](std::vector<std::string> names, const std::vector<std::string>& more) {
    names.insert(names.end(), more.begin(), more.end());
    return names;
  };
  json["plan"] = ShareJson(plan.all);
  json["plan"].update({{"left", plan.left},
                       {"unsupported", plan.declined},
                       {"avoided", plan.avoided},
                       {"skipped", plan.skipped},
                       {"impossible", both(plan.impossible_sizes, plan.impossible)},
                       {"past_limit", both(plan.declared_past_limit, plan.past_limit)}});
  json["workloads"] = {{"pairs", ShareJson(plan.pairs)}, {"triples", ShareJson(plan.large)}};
  if (!plan.declined.empty()) json["learnt"] = "all but " + Join(plan.declined, "; ");
}

Json WhenJson(const Run& run, const Finding& finding) {
  return ToJson(finding.when, run.abilities[finding.cause.op], finding.cause.op);
}

Json FindingJson(const Run& run, const Finding& finding) {
  Json types = Json::array();
  for (const DType dtype : finding.types) types.push_back(Name(dtype));
  const std::optional<Grading> grading = GradeOf(finding, run.profile);
  Json promise;
  if (grading && grading->grade == Grade::kPromise) {
    const Citation& citation = grading->citation;
    promise = {{"source", citation.source}, {"quote", citation.quote}, {"link", citation.link}};
  }
  return {{"op", Name(finding.cause.op)},
          {"kind", Name(finding.cause.kind())},
          {"signature", finding.Signature()},
          {"case", std::filesystem::absolute(finding.file).string()},
          {"target", run.target},
          {"explanation",
           finding.explanations.empty() ? Json() : Json(finding.explanations.front().Words())},
          {"when", finding.replayed ? Json() : WhenJson(run, finding)},
          {"broke", finding.fault.broke},
          {"detail", finding.fault.detail},
          {"grade", grading ? Json(Name(grading->grade)) : Json()},
          {"promise", promise},
          {"traceback", finding.actual.traceback},
          {"count", finding.count},
          {"types", types},
          {"threshold", finding.threshold},
          {"minimal", finding.minimal},
          {"flaky", finding.intermittent()},
          {"failing", finding.failing},
          {"agreeing", finding.agreeing},
          {"replay", run.ReplayCommand(finding)}};
}

Json RunJson(const Run& run) {
  const Tally& tally = run.results.tally;
  Json operators = Json::object();
  for (const Op op : run.settings ? run.settings->ops : Ops::All()) {
    Json refusals = Json::object();
    for (const auto& [exception, count] : tally[op].refusals) {
      if (count > 0) refusals[exception.data()] = count;
    }
    operators[Name(op)] = {{"implemented", run.abilities.ops.Has(op)},
                           {"compared", Counts<DType>(tally[op].compared)},
                           {"unsupported", Counts<DType>(tally[op].unsupported)},
                           {"refused", refusals},
                           {"omitted", tally[op].Omitted(op)},
                           {"undefined", tally[op].undefined},
                           {"avoided", tally[op].avoided + tally[op].spared},
                           {"skipped", tally[op].skipped},
                           {"legal_differences", Counts<Rule>(tally[op].legal_differences)},
                           {"largest_rank", tally[op].largest_rank},
                           {"longest_axis", tally[op].longest_axis},
                           {"limits", run.abilities[op].text},
                           {"lengths", SpanJson(tally[op].lengths)},
                           {"rows", SpanJson(tally[op].rows)},
                           {"seconds", tally[op].seconds},
                           {"steered", tally[op].steered}};
    AddPlan(run, op, operators[Name(op)]);
  }
  Json laws = Json::object();
  for (const auto& [name, law] : run.Laws())
    laws[name] = {{"checked", law.checked}, {"inapplicable", law.inapplicable}};
  return {{"name", run.target},
          {"version", run.abilities.version},
          {"profile", run.profile.name()},
          {"members", run.members},
          {"seed", run.settings ? Json(run.settings->seed) : Json()},
          {"cases", tally.cases},
          {"calls", tally.calls},
          {"swept", tally.swept},
          {"law_checks", tally.law_checks},
          {"laws", laws},
          {"seconds", run.results.seconds},
          {"interrupted", run.results.interrupted},
          {"untraced", run.results.untraced},
          {"stale", run.stale},
          {"warnings", run.Warnings()},
          {"shortfalls", run.Shortfalls()},
          {"operators", operators}};
}

}  // namespace

std::string JsonReport(const Report& report) {
  int64_t cases = 0;
  double seconds = 0;
  Json findings = Json::array();
  Json known = Json::array();
  Json targets = Json::array();
  for (const Run& run : report.runs) {
    cases += run.results.tally.cases;
    seconds += run.results.seconds;
    targets.push_back(RunJson(run));
    for (const Finding& finding : run.results.findings)
      (finding.known ? known : findings).push_back(FindingJson(run, finding));
  }
  return FormatJson({{"cases", cases},
                     {"seconds", seconds},
                     {"findings", findings},
                     {"known", known},
                     {"errors", report.errors},
                     {"status", report.ExitStatus()},
                     {"targets", targets}});
}

}  // namespace tiebreak
