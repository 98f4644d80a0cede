#include "fuzz/triage/triage.h"

#include <algorithm>

#include "core/files/case_file.h"
#include "fuzz/triage/identity.h"
#include "fuzz/triage/replay.h"

namespace tiebreak {
namespace {

// Failures that a finding already explains may get this much of the time, to show a second cause.
constexpr double kSamplingShare = 0.5;
// The first few in each bucket that no finding explains may get as much as the search, and a little
// more. A known finding has more to prove.
constexpr int64_t kEarly = 3;
constexpr int64_t kEarlyIfKnown = 16;
constexpr double kHeadStartSeconds = 1;
constexpr int kMostDoublings = 2;
// A call that ran past the timeout, and then takes this much of it, is slow and did not hang.
constexpr double kSlowShare = 0.1;

}  // namespace

void Save(Finding& finding, const Path& out) {
  std::string name = finding.cause.Signature();
  std::ranges::replace(name, '/', '_');
  finding.scenario.why = Cat(finding.target, ": ", finding.fault.detail);
  finding.file = AddCaseFile(out, name, finding.scenario);
}

std::vector<Finding> Triage::Distinct() const {
  std::vector<Finding> distinct;
  for (Finding finding : findings_) {
    const auto same = [&](const Finding& other) {
      return !other.known && !finding.known && SameFault(other, finding);
    };
    auto place = distinct.end();
    while (std::ranges::any_of(distinct, same)) {
      place = std::ranges::find_if(distinct, same);
      if (ShowsBetter(*place, finding)) std::swap(*place, finding);
      finding.count += place->count;
      finding.types = finding.types | place->types;
      place = distinct.erase(place);
    }
    distinct.insert(place, std::move(finding));
  }
  return distinct;
}

void Triage::Expect(Finding known) {
  known.known = true;
  known.count = 0;
  findings_.push_back(std::move(known));
}

void Triage::DoubleTimeout() {
  ++doublings_;
  settings_.budget.timeout *= 2;
}

std::optional<size_t> Triage::Explaining(const Cause& cause) const {
  std::optional<size_t> best;
  const auto demands = [&](size_t i) {
    return std::pair(findings_[i].cause.SizeClass(), findings_[i].cause.traits.size());
  };
  for (size_t i = 0; i < findings_.size(); ++i) {
    if (Explains(findings_[i], cause) && (!best || demands(i) > demands(*best))) best = i;
  }
  return best;
}

std::optional<size_t> Triage::Existing(const Finding& finding) const {
  const auto same = std::ranges::find_if(
      findings_, [&](const Finding& other) { return SameFault(other, finding); });
  return same == findings_.end() ? std::nullopt : std::optional<size_t>(same - findings_.begin());
}

std::optional<size_t> Triage::Handle(const Observation& failure) {
  const Cause& cause = failure.cause;
  const std::optional<size_t> explaining = Explaining(cause);
  Bucket& bucket = buckets_[{cause.op, cause.kind(), cause.symptom.origin, cause.dtype,
                             cause.SizeClass(), explaining.value_or(SIZE_MAX)}];
  if (!bucket.finding) bucket.finding = explaining;
  if (!bucket.finding && winding_down_) {
    const auto alike = std::ranges::find_if(findings_, [&](const Finding& finding) {
      return !finding.known && finding.cause.op == cause.op && finding.cause.kind() == cause.kind();
    });
    if (alike != findings_.end()) bucket.finding = static_cast<size_t>(alike - findings_.begin());
  }
  ++bucket.count;
  const Finding* const likely = bucket.finding ? &findings_[*bucket.finding] : nullptr;
  const bool known = likely != nullptr && likely->known;
  // It takes only one call to see that a failure does not come every time.
  const bool doubted = known && (bucket.count <= settings_.doubts || likely->intermittent());
  const bool affordable = !winding_down_ && cause.kind() != Kind::kTimeout;
  const bool urgent = likely == nullptr || doubted;
  const bool unexplained = !explaining && bucket.count <= (known ? kEarlyIfKnown : kEarly) &&
                           sampling_seconds_ <= failure.seconds + kHeadStartSeconds;
  const bool sampled =
      bucket.count >= bucket.next_sample && sampling_seconds_ <= kSamplingShare * failure.seconds;
  if (urgent || (affordable && (unexplained || sampled))) {
    const Meter& meter = *settings_.budget.meter;
    const double start = meter.Spent();
    const std::optional<size_t> finding = Investigate(failure, likely == nullptr);
    if (!urgent) sampling_seconds_ += meter.Spent() - start;
    bucket.next_sample = bucket.count + (known ? bucket.count / 4 + 1 : bucket.count);
    if (finding) bucket.finding = finding;
  }
  if (!bucket.finding) return std::nullopt;
  Finding& finding = findings_[*bucket.finding];
  ++finding.count;
  finding.types.Add(cause.dtype);
  return bucket.finding;
}

Diagnosis Triage::DiagnosisOn(Target& target, Op op) const {
  std::vector<Cause> others;
  for (const Finding& finding : findings_) {
    if (finding.cause.op == op) others.push_back(finding.cause);
  }
  return {target, profile_, settings_.budget, std::move(others)};
}

std::optional<size_t> Triage::Investigate(const Observation& failure, bool first) {
  Target& target = *group_[failure.member];
  Scenario scenario = failure.scenario();
  // Should this process be killed while it shrinks, the case is not lost.
  std::optional<ProvisionalCaseFile> unshrunk;
  if (first && !settings_.out.empty())
    unshrunk.emplace(settings_.out, Cat("unshrunk_", scenario.call.op), scenario);

  Diagnosis diagnosis = DiagnosisOn(target, scenario.call.op);
  target.SetTimeout({timeout()});
  if (!scenario.law.empty() && !diagnosis.OutOfTime())
    scenario = BlameOneCall(scenario, target, profile_);
  const double seconds = winding_down_ ? 1 : settings_.shrink_seconds / (first ? 1 : 2);
  std::optional<Finding> finding =
      diagnosis.ShrinkAlone(scenario, seconds, failure.cause.kind() == Kind::kTimeout);
  if (finding) {
    std::optional<size_t> existing = Existing(*finding);
    if (!existing && diagnosis.Normalise(*finding)) existing = Existing(*finding);
    if (existing) {
      Merge(*existing, std::move(*finding), diagnosis);
      return existing;
    }
    // Shrinking may have slid from a fault of the call to one of state or chance.
    if (!diagnosis.Confirm(*finding))
      finding = first ? diagnosis.ShrinkAfresh(scenario.call, seconds) : std::nullopt;
  }
  // Looking for state takes many restarts, so it is done once for a bucket.
  if (!finding && first) finding = Unrepeated(failure, scenario, diagnosis, seconds);
  if (!finding) return std::nullopt;
  diagnosis.Survey(*finding, settings_.shrink_seconds / 4);
  const std::optional<size_t> existing = Existing(*finding);
  if (!existing) return Add(std::move(*finding), diagnosis);
  if (!finding->unsteady()) Merge(*existing, std::move(*finding), diagnosis);
  return existing;
}

// For a failure that its call alone did not bring back. Nothing, if that call was only slow or
// stalled.
std::optional<Finding> Triage::Unrepeated(const Observation& failure, Scenario scenario,
                                          Diagnosis& diagnosis, double seconds) const {
  Finding seen{.scenario = scenario,
               .cause = failure.cause,
               .fault = failure.fault,
               .actual = Outcome::Unsupported("it was not kept"),
               .target = group_[failure.member]->name(),
               .types = {failure.cause.dtype}};
  if (failure.cause.kind() == Kind::kTimeout) {
    if (!diagnosis.Run({scenario.call}).passed()) return seen;
    if (diagnosis.last_share() >= kSlowShare && doublings_ < kMostDoublings) return std::nullopt;
    // One stall is no hang. A rare hang should come back within a few times the calls that it took.
    if (doublings_ == 0 && !diagnosis.HangsAgain(scenario.call, 3 * failure.calls, seconds))
      return std::nullopt;
  } else if (diagnosis.OutOfTime()) {
    return seen;
  }
  // The judge did see it fail, so it is reported, whether or not it can be brought back.
  seen.failed_replays = 0;
  seen.cause.traits = {};
  seen.cause.size = 0;
  if (failure.cause.kind() == Kind::kTimeout || Existing(seen)) return seen;
  const std::vector<Case> earlier = failure.earlier_calls();
  scenario.before.insert(scenario.before.begin(), earlier.begin(), earlier.end());
  if (std::optional<Finding> finding = diagnosis.ShrinkWithHistory(scenario, seconds)) {
    // The shrunk call may no longer need the earlier ones.
    const auto alone = finding->scenario.before.empty()
                           ? std::nullopt
                           : diagnosis.ShrinkAfresh(finding->scenario.call, seconds);
    return alone ? alone : finding;
  }
  seen.scenario = scenario;
  seen.cause.traits = {Trait::kEarlierCalls};
  return seen;
}

void Triage::Complete(Finding& finding, Diagnosis& diagnosis) const {
  diagnosis.Survey(finding, settings_.shrink_seconds / 4);
  if (diagnosis.OutOfTime() || settings_.budget.seconds_left() < timeout()) {
    AddExpected(finding, profile_);
    finding.failing = {finding.target};
  } else {
    CompareMembers(finding, group_, profile_);
  }
  if (!settings_.out.empty()) Save(finding, settings_.out);
}

size_t Triage::Add(Finding finding, Diagnosis& diagnosis) {
  Complete(finding, diagnosis);
  finding.count = 0;
  findings_.push_back(std::move(finding));
  settings_.found(findings_.back());
  return findings_.size() - 1;
}

void Triage::Merge(size_t into, Finding finding, Diagnosis& diagnosis) {
  Finding& kept = findings_[into];
  std::vector<Cause> forms = finding.other_forms;
  if (!kept.known && !winding_down_ && ShowsBetter(finding, kept) && diagnosis.Confirm(finding)) {
    if (kept.minimal) forms.push_back(kept.cause);
    Complete(finding, diagnosis);
    finding.count = kept.count;
    finding.types = finding.types | kept.types;
    finding.other_forms = kept.other_forms;
    kept = std::move(finding);
  }
  for (Cause& form : forms) {
    form.lengths = kept.cause.lengths;
    const auto same = [&](const Cause& other) {
      return other.Signature() == form.Signature() && other.symptom.Matches(form.symptom);
    };
    if (!same(kept.cause) && std::ranges::none_of(kept.other_forms, same))
      kept.other_forms.push_back(form);
  }
}

}  // namespace tiebreak
