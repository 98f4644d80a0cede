#include "fuzz/triage/known_faults.h"

#include <algorithm>
#include <format>
#include <set>

#include "core/files/case_file.h"
#include "core/files/digest.h"
#include "core/hash.h"
#include "fuzz/triage/nearby.h"
#include "fuzz/triage/replay.h"
#include "fuzz/triage/unanswered.h"

namespace tiebreak {
namespace {

// A fault of chance gets this many tries, or this long, before it is called fixed.
constexpr int kMostTries = 2000;
constexpr int kLeastTries = 8;
constexpr double kRetrySeconds = 1;
// For each entry: to survey its lengths, or to run a list of cases.
constexpr double kEvidenceSeconds = 2;
// A sample in which fewer passed is unlikely to show a new fault.
constexpr int kLeastPassed = 100;

std::string OriginText(const Finding& finding) {
  const std::string origin = OriginOf({.fault = finding.fault, .outcome = finding.actual});
  return Cat(finding.fault.kind, origin.empty() ? "" : ": ", origin);
}

std::string DigestText(const std::vector<Case>& cases) {
  uint64_t digest = 0;
  for (const Case& c : cases) digest = Hash(digest, DigestOf(c));
  return std::format("{:016x}", digest);
}

bool NamesKind(const KnownFinding& entry, Kind kind) {
  return entry.signature.find(Cat("/", kind, "/")) != std::string::npos;
}

// Its case need not fail, so its kind is the one in its signature.
std::optional<Finding> AsIntermittent(const KnownFinding& entry, const Profile& profile) {
  for (const Kind kind : EnumSet<Kind>::All()) {
    if (!NamesKind(entry, kind)) continue;
    Finding finding{.scenario = entry.scenario,
                    .cause = Cause::Of(entry.scenario, profile, {kind}),
                    .fault = {kind, "", "it fails only now and then"},
                    .actual = Outcome::Unsupported("it was not kept"),
                    .failed_replays = 0};
    finding.cause.traits = finding.cause.traits & Traits{Trait::kEarlierCalls};
    finding.cause.size = 0;
    AddExpected(finding, profile);
    return finding;
  }
  return std::nullopt;
}

}  // namespace

KnownFaults::KnownFaults(std::vector<KnownFinding> entries, const TargetGroup& group,
                         const Profile& profile, double timeout)
    : entries_(std::move(entries)), group_(group), profile_(profile), timeout_(timeout) {
  for (KnownFinding& entry : entries_) {
    const bool hangs = NamesKind(entry, Kind::kTimeout);
    for (const auto& member : group_)
      member->SetTimeout(hangs ? Timeout::OnceHung(timeout) : Timeout{timeout});
    states_.push_back(Check(entry));
  }
}

Diagnosis KnownFaults::DiagnosisOn(Target& member) {
  return {member, profile_, {.timeout = timeout_, .meter = &meter_}};
}

std::optional<Finding> KnownFaults::Try(const Scenario& scenario, bool& judged) {
  return FindingIn(scenario, group_, profile_,
                   [&](const Verdict& verdict) { judged = verdict.judged(); });
}

KnownFaults::State KnownFaults::Check(KnownFinding& entry) {
  if (const std::vector<std::string> names = UnansweredIn(entry.origin.value_or(""));
      !names.empty()) {
    Finding finding = UnansweredFinding(names, entry.scenario.call, *group_.front(), profile_);
    if (finding.actual.status != Status::kUnsupported ||
        Lacks(group_.front()->abilities(), entry.scenario.call))
      return State::kStale;
    live_.push_back(std::move(finding));
    return State::kLive;
  }
  // Release 0.1 marked a failure that it could not bring back only by keeping a dozen calls.
  const bool unrepeated = entry.intermittent || (!entry.origin && entry.scenario.before.size() > 2);
  if (std::optional<Finding> finding =
          unrepeated ? AsIntermittent(entry, profile_) : std::nullopt) {
    live_.push_back(std::move(*finding));
    return State::kLive;
  }
  for (const auto& member : group_) {
    if (!entry.scenario.before.empty()) member->Reset();
  }
  bool judged = true;
  std::optional<Finding> finding;
  int tries = 0;
  for (const double end = meter_.Spent() + kRetrySeconds;
       !finding && judged && tries < kMostTries && (tries < kLeastTries || meter_.Spent() < end);
       ++tries) {
    finding = Try(entry.scenario, judged);
  }
  if (!finding) return judged ? State::kStale : State::kNotRun;
  finding->replays = tries;
  finding->minimal = entry.minimal;
  Diagnosis diagnosis = DiagnosisOn(**std::ranges::find(group_, finding->target, &Target::name));
  const bool current = entry.sample.digest == DigestText(Sample(finding->cause.op));
  // Earlier releases did not watch a Python kernel's results, or put guard pages beside its inputs.
  if (!current && finding->fault.kind == Kind::kMemory &&
      entry.origin.value_or("").starts_with(Cat(Kind::kWrongValue))) {
    entry.origin = OriginText(*finding);
    entry.nearby = {};  // Some of those passed by luck.
  }
  if (!finding->unsteady() && entry.origin && *entry.origin != OriginText(*finding)) {
    finding->fault.detail +=
        Cat("; when it was accepted, this case failed otherwise (", *entry.origin, ")");
    changed_.push_back(std::move(*finding));
    return State::kChanged;
  }
  if (!entry.minimal && !finding->unsteady()) {
    auto shrunk = diagnosis.ShrinkAlone(entry.scenario, kEvidenceSeconds);
    if (shrunk && diagnosis.Confirm(*shrunk)) finding->other_forms.push_back(shrunk->cause);
  }
  diagnosis.Survey(*finding, kEvidenceSeconds);
  if (!entry.sample.outcomes.empty()) {
    finding->sampled = current && std::ranges::count(entry.sample.outcomes, 'p') >= kLeastPassed;
    if (!current) outdated_.push_back(entry.signature);
  }
  live_.push_back(std::move(*finding));
  return State::kLive;
}

std::vector<std::string> KnownFaults::Stale() const {
  std::vector<std::string> signatures;
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (states_[i] == State::kStale) signatures.push_back(entries_[i].signature);
  }
  return signatures;
}

const std::vector<Case>& KnownFaults::Sample(Op op) {
  if (!samples_.contains(op)) samples_[op] = SampleCases(op, group_.front()->abilities(), profile_);
  return samples_[op];
}

Record KnownFaults::RecordOf(const std::vector<Case>& cases) {
  Record record{DigestText(cases)};
  const double end = meter_.Spent() + kEvidenceSeconds;
  for (size_t i = 0; i < cases.size() && meter_.Spent() < end; ++i) {
    Trial trial(cases[i], profile_);
    Verdict verdict{Verdict::State::kUnsupported};
    if (!trial.judge().malformed() &&
        SizeOf(cases[i]) <= group_.front()->abilities().max_elements) {
      for (const auto& member : group_) {
        verdict = trial.Run(*member);
        if (!verdict.passed()) break;
      }
    }
    record.outcomes += verdict.passed() ? 'p' : verdict.failed() ? 'f' : '-';
  }
  return record;
}

std::optional<Finding> KnownFaults::Regression(const std::vector<Case>& cases,
                                               const Record& record) {
  const std::string& outcomes = record.outcomes;
  if (DigestText(cases) != record.digest) return std::nullopt;
  std::vector<size_t> order;
  for (size_t i = 0; i < std::min(cases.size(), outcomes.size()); ++i) {
    if (outcomes[i] == 'p') order.push_back(i);
  }
  std::ranges::stable_sort(order, {}, [&](size_t i) { return cases[i].ElementTotal(); });
  for (const size_t i : order) {
    bool judged = false;
    std::optional<Finding> finding = Try({cases[i]}, judged);
    if (!finding) continue;
    // It may have met a known fault of chance.
    Diagnosis diagnosis = DiagnosisOn(**std::ranges::find(group_, finding->target, &Target::name));
    if (!diagnosis.Confirm(*finding) || finding->intermittent()) continue;
    finding->fault.detail += "; this case passed when the known findings were accepted";
    return finding;
  }
  return std::nullopt;
}

std::vector<Finding> KnownFaults::Regressions(const std::vector<Finding>& found, Ops ops) {
  Ops reported = Ops::All() - ops;
  for (const Finding& finding : found) reported.AddIf(!finding.known, finding.cause.op);
  std::vector<Finding> regressions;
  const auto report = [&](const Finding& finding) {
    if (!reported.Has(finding.cause.op)) regressions.push_back(finding);
    reported.Add(finding.cause.op);
  };
  std::ranges::for_each(changed_, report);
  std::set<std::string> checked;  // The entries of an operator usually share their sample.
  for (size_t i = 0; i < entries_.size(); ++i) {
    const KnownFinding& entry = entries_[i];
    const Case& c = entry.scenario.call;
    if (states_[i] != State::kLive || reported.Has(c.op) || entry.sample.outcomes.empty()) continue;
    std::optional<Finding> finding = Regression(NearbyCases(c), entry.nearby);
    if (!finding && checked.insert(entry.sample.digest + entry.sample.outcomes).second)
      finding = Regression(Sample(c.op), entry.sample);
    if (finding) report(*finding);
  }
  return regressions;
}

std::vector<KnownFinding> KnownFaults::Accept(const std::vector<Finding>& found) {
  std::vector<KnownFinding> accepted;
  for (size_t i = 0, changed = 0; i < entries_.size(); ++i) {
    if (states_[i] != State::kLive && states_[i] != State::kChanged) continue;
    KnownFinding& entry = accepted.emplace_back(entries_[i]);
    if (states_[i] == State::kChanged) entry.origin = OriginText(changed_[changed++]);
  }
  for (const Finding& finding : found) {
    if (finding.known) continue;
    accepted.push_back({finding.cause.Signature(), "", finding.scenario, OriginText(finding),
                        finding.intermittent(), finding.minimal});
  }
  std::map<Op, Record> samples;
  for (KnownFinding& entry : accepted) {
    const Case& c = entry.scenario.call;
    if (entry.intermittent || !entry.scenario.before.empty()) continue;
    entry.nearby = RecordOf(NearbyCases(c));
    if (!samples.contains(c.op)) samples[c.op] = RecordOf(Sample(c.op));
    entry.sample = samples[c.op];
  }
  return accepted;
}

std::vector<KnownFinding> KnownFaults::Updated(std::vector<KnownFinding> stored,
                                               const std::vector<KnownFinding>& accepted) const {
  // Entries are told apart by their calls; the words around them may have been edited.
  const auto key = [](const KnownFinding& entry) {
    return Spelt({.call = entry.scenario.call,
                  .before = entry.scenario.before,
                  .law = entry.scenario.law}) +
           (entry.intermittent ? entry.signature : "");
  };
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (states_[i] != State::kStale) continue;
    std::erase_if(stored, [stale = key(entries_[i]), &key](const KnownFinding& entry) {
      return key(entry) == stale;
    });
  }
  for (const KnownFinding& entry : accepted) {
    const auto same = std::ranges::find(stored, key(entry), key);
    if (same == stored.end()) {
      stored.push_back(entry);
    } else {
      same->origin = entry.origin;
      same->nearby = entry.nearby;
      same->sample = entry.sample;
    }
  }
  return stored;
}

}  // namespace tiebreak
