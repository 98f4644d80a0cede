#include "fuzz/triage/unanswered.h"

#include <algorithm>
#include <sstream>

#include "fuzz/triage/replay.h"

namespace tiebreak {
namespace {

constexpr std::string_view kLead = "declared ";

std::vector<std::string> NamesAfter(const std::string& lead, const std::string& text) {
  std::vector<std::string> names;
  std::istringstream list(text.starts_with(lead) ? text.substr(lead.size()) : "");
  for (std::string name; std::getline(list >> std::ws, name, ';');) names.push_back(name);
  return names;
}

}  // namespace

Finding UnansweredFinding(const std::vector<std::string>& names, const Case& declined,
                          Members group, const Profile& profile) {
  Verdict verdict = Verdict::Failed({Kind::kRejected, Cat(kDeclaration)});
  const auto declines = [&](const std::unique_ptr<Target>& member) {
    return (verdict.outcome = member->Run(declined)).status == Status::kUnsupported;
  };
  const auto found = std::ranges::find_if(group, declines);
  const Target& target = found != group.end() ? **found : *group.back();
  verdict.fault.detail =
      Cat("every call with ", Join(names, " or "), " was unsupported (", verdict.outcome.message,
          "); answer such calls, or leave them out of the declaration");
  verdict.outcome.exception = Cat(kLead, Join(names, "; "));
  Cause cause{.op = declined.op, .symptom = Symptom::Of(verdict), .dtype = ValueType(declined)};
  Finding finding = FindingOf({declined}, verdict, target, cause);
  finding.replayed =
      true;  // Shrinking could only lead to a call that is declined for other reasons.
  finding.when.types = {};  // It covers no failure of a single call.
  finding.failing = {target.name()};
  AddExpected(finding, profile);
  return finding;
}

std::vector<std::string> UnansweredIn(const std::string& origin) {
  return NamesAfter(Cat(Kind::kRejected, ": ", kLead), origin);
}

bool ExcuseUnanswered(const Finding& finding, std::vector<Finding>& findings) {
  const auto names_of = [](const Finding& each) {
    return NamesAfter(Cat(kLead), each.actual.exception);
  };
  const auto known = std::ranges::find_if(findings, [&](const Finding& other) {
    return other.known && other.cause.op == finding.cause.op && other.failing == finding.failing &&
           std::ranges::all_of(names_of(finding), [&](const std::string& name) {
             return std::ranges::count(names_of(other), name) > 0;
           });
  });
  if (known != findings.end()) ++known->count;
  return known != findings.end();
}

}  // namespace tiebreak
