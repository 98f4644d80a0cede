#include "fuzz/triage/known_faults.h"

#include <algorithm>

#include "fuzz/generate/decode.h"
#include "fuzz/triage/replay.h"
#include "fuzz/triage/unanswered.h"

namespace tiebreak {
namespace {

bool IsWithin(const std::string& kernel, const std::string& file) {
  return kernel == file || kernel.starts_with(file + "::");
}

std::string OriginText(const Finding& finding) {
  const std::string origin = finding.fault.broke == kDeclaration
                                 ? finding.actual.exception
                                 : finding.cause.symptom.origin.data();
  return Cat(finding.fault.kind, origin.empty() ? "" : ": ", origin);
}

std::optional<Kind> KindOf(const KnownFinding& entry) {
  for (const Kind kind : EnumSet<Kind>::All()) {
    if (entry.signature.find(Cat("/", kind, "/")) != std::string::npos) return kind;
  }
  return std::nullopt;
}

Explanation ReadRule(const Json& json) {
  RequireInput(json.is_object() && json.size() == 1,
               R"(expected one rule, as in {"ties": "last"})");
  const Rule rule = Parse<Rule>(json.begin().key(), "rule");
  const Choices choices = ChoicesFor(rule) - Choices{Choice::kUndefined};
  return {rule, ParseAmong(choices, AsText(json.front()), "choice")};
}

// An entry with no "when" gets the one that its case leads to, and is widened as a finding is.
void ReadScope(const KnownFinding& entry, Finding& finding) {
  if (!entry.when.is_null()) {
    finding.when = Within("when", [&] {
      return ReadWhen(entry.scenario.call.op, entry.when, finding.limits.emplace());
    });
  }
  if (!entry.rule.is_null())
    finding.explanations = {Within("rule", [&] { return ReadRule(entry.rule); })};
}

}  // namespace

KnownFaults::KnownFaults(const std::vector<KnownFinding>& entries, Owner owner,
                         const TargetGroup& group, const Profile& profile, double timeout)
    : owner_(std::move(owner)), group_(group), profile_(profile), timeout_(timeout) {
  for (size_t i = 0; i < entries.size(); ++i) {
    Finding unused;
    Within(Cat("known[", i, "]"), [&] { ReadScope(entries[i], unused); });
  }
  for (const KnownFinding& entry : entries) {
    const std::string& kernel = entry.kernel;
    if (kernel.empty() || IsWithin(kernel, owner_.name) || IsWithin(owner_.name, kernel)) {
      Check(entry);
    } else if (std::ranges::count(others_, kernel) == 0) {
      others_.push_back(kernel);
    }
  }
}

// Nothing, if the entry's case passes or cannot be judged.
std::optional<Finding> KnownFaults::Replayed(const KnownFinding& entry, bool& judged) const {
  const Case& call = entry.scenario.call;
  if (const std::vector<std::string> names = UnansweredIn(entry.origin); !names.empty()) {
    Finding finding = UnansweredFinding(names, call, *group_.front(), profile_);
    const bool declined =
        finding.actual.status == Status::kUnsupported && !Lacks(group_.front()->abilities(), call);
    return declined ? std::optional(finding) : std::nullopt;
  }
  const std::optional<Kind> kind = KindOf(entry);
  if (entry.intermittent) {
    Finding finding{
        .scenario = entry.scenario,
        .cause = Cause::Of(entry.scenario, Judge(call, profile_), {kind.value_or(Kind{})}),
        .fault = {kind.value_or(Kind{}), "", "it fails only now and then"},
        .actual = Outcome::Unsupported("it was not kept"),
        .failed_replays = 0};
    AddExpected(finding, profile_);
    return finding;
  }
  for (const auto& member : group_) {
    member->SetTimeout(kind == Kind::kTimeout ? Timeout::OnceHung(timeout_) : Timeout{timeout_});
    if (!entry.scenario.before.empty()) member->Reset();
  }
  std::optional<Finding> finding;
  for (int tries = 1; !finding && judged && tries <= entry.tries; ++tries) {
    finding = FindingIn(entry.scenario, group_, profile_,
                        [&](const Verdict& verdict) { judged = verdict.judged(); });
    if (finding) finding->replays = tries;
  }
  return finding;
}

void KnownFaults::Check(const KnownFinding& entry) {
  bool judged = true;
  std::optional<Finding> finding = Replayed(entry, judged);
  if (!judged) return;
  const bool changed = finding && !finding->unsteady() && !entry.origin.empty() &&
                       entry.origin != OriginText(*finding) &&
                       !(entry.may_be_memory && finding->fault.kind == Kind::kMemory);
  if (!finding || changed) {
    if (entry.kernel.empty() ? owner_.alone : entry.kernel == owner_.name) gone_.push_back(entry);
    if (!finding) return stale_.push_back(entry.signature);
    finding->fault.detail +=
        Cat("; when it was accepted, this case failed otherwise (", entry.origin, ")");
    finding->replayed = true;
    return changed_.push_back(std::move(*finding));
  }
  finding->minimal = entry.minimal;
  if (entry.when.is_null() && finding->fault.broke != kDeclaration) {
    Target& member = entry.intermittent
                         ? *group_.front()
                         : **std::ranges::find(group_, finding->target, &Target::name);
    Diagnosis diagnosis(member, profile_, {timeout_, kDefaultMaxElements});
    if (!finding->unsteady()) diagnosis.Shrink(*finding);
    diagnosis.Survey(*finding);
    AddExpected(*finding, profile_);
  }
  ReadScope(entry, *finding);
  live_.push_back(std::move(*finding));
}

std::vector<Finding> KnownFaults::Changed(const std::vector<Finding>& found) const {
  std::vector<Finding> changed = changed_;
  for (const Finding& other : found) {
    std::erase_if(changed, [&](const Finding& each) {
      return !other.known && each.cause.op == other.cause.op;
    });
  }
  return changed;
}

KnownEdit KnownFaults::Accept(const std::vector<Finding>& found) const {
  KnownEdit edit{.dropped = gone_};
  for (const Finding& finding : found) {
    if (finding.known) continue;
    const Op op = finding.cause.op;
    KnownFinding entry{.kernel = owner_.name,
                       .signature = finding.Signature(),
                       .origin = OriginText(finding),
                       .intermittent = finding.intermittent(),
                       .minimal = finding.minimal || finding.replayed,
                       .scenario = finding.scenario};
    entry.scenario.why = finding.fault.detail;
    if (!finding.replayed) entry.when = ToJson(finding.when, group_.front()->abilities()[op], op);
    if (!finding.explanations.empty()) {
      const Explanation& explanation = finding.explanations.front();
      entry.rule[Name(explanation.rule)] = Name(explanation.choice);
      entry.note = explanation.Words();
    }
    edit.added.push_back(std::move(entry));
  }
  return edit;
}

}  // namespace tiebreak
