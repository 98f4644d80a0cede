#include "fuzz/triage/triage.h"

#include <algorithm>

#include "core/files/case_file.h"
#include "fuzz/triage/replay.h"
#include "properties/laws/laws.h"

namespace tiebreak {
namespace {

// Failures that a finding already explains may get this much of the time, to show a second cause.
constexpr double kSamplingShare = 0.5;
constexpr int64_t kAlwaysShrunk = 3;

Scenario ScenarioOf(const Failure& failure, const Scope& scope) {
  Scenario scenario{Decode(failure.recipe(), scope).call};
  if (failure.law >= 0) scenario.law = AllLaws()[failure.law].name;
  return scenario;
}

std::vector<Case> HistoryOf(const Failure& failure, const Scope& scope) {
  std::vector<Case> before;
  for (size_t run = failure.runs - std::min(failure.runs, Failure::kRemembered);
       run + 1 < failure.runs; ++run) {
    before.push_back(Decode(failure.recent[run % Failure::kRemembered], scope).call);
  }
  return before;
}

void RemoveCaseFile(const Path& path) {
  std::filesystem::remove(path);
  for (int i = 0; std::filesystem::remove(Path(path).replace_extension(Cat(i, ".npy"))); ++i) {
  }
}

}  // namespace

void Save(Finding& finding, const Path& out) {
  std::string name = finding.cause.Signature();
  std::ranges::replace(name, '/', '_');
  finding.file = out / Cat(name, ".json");
  finding.scenario.why = Cat(finding.target, ": ", finding.fault.detail);
  WriteCaseFile(finding.file, finding.scenario);
}

Triage::Triage(const TargetGroup& group, const Scope& scope, const Plan& plan, Path out,
               Hooks hooks)
    : group_(group),
      scope_(scope),
      out_(std::move(out)),
      hooks_(std::move(hooks)),
      meter_(plan.seconds == 0),
      shrink_seconds_(plan.seconds == 0 ? 10 : std::clamp(plan.seconds / 4, 8.0, 60.0)) {}

void Triage::Expect(Finding known) {
  known.known = known.minimal = true;
  known.count = 0;
  findings_.push_back(std::move(known));
}

std::optional<size_t> Triage::Explaining(const Cause& cause) const {
  std::optional<size_t> best;
  const auto demands = [&](size_t i) {
    return std::pair(findings_[i].cause.SizeClass(), findings_[i].cause.traits.size());
  };
  for (size_t i = 0; i < findings_.size(); ++i) {
    const Finding& finding = findings_[i];
    // Shrinking prefers f32, so a fault that ends in another type is likely to be that type's own.
    const bool type_fits = finding.cause.dtype == DType::kF32 || finding.types.Has(cause.dtype);
    const bool kind_fits = finding.cause.kind == cause.kind || cause.kind == Kind::kLaw;
    if (kind_fits && type_fits && finding.cause.Covers(cause) &&
        (!best || demands(i) > demands(*best)))
      best = i;
  }
  return best;
}

std::optional<Cause> Triage::Handle(const Failure& failure, double timeout) {
  const Cause& cause = failure.cause;
  const std::optional<size_t> explaining = Explaining(cause);
  Cohort& cohort = cohorts_[{cause.op, cause.kind, cause.dtype, cause.SizeClass(),
                             explaining.value_or(SIZE_MAX)}];
  if (!cohort.group) cohort.group = explaining;
  if (!cohort.group && winding_down_) {
    const auto alike = std::ranges::find_if(findings_, [&](const Finding& finding) {
      return !finding.known && finding.cause.op == cause.op && finding.cause.kind == cause.kind;
    });
    if (alike != findings_.end()) cohort.group = static_cast<size_t>(alike - findings_.begin());
  }
  ++cohort.count;
  const bool urgent = !cohort.group || (!explaining && cohort.count <= kAlwaysShrunk &&
                                        !winding_down_ && cause.kind != Kind::kTimeout);
  const bool sampled = cohort.count >= cohort.next_sample && !winding_down_ &&
                       cause.kind != Kind::kTimeout &&
                       sampling_seconds_ <= kSamplingShare * failure.seconds;
  if (urgent || sampled) {
    const double start = meter_.Spent();
    const std::optional<size_t> group = Investigate(failure, timeout, !cohort.group);
    if (!urgent) sampling_seconds_ += meter_.Spent() - start;
    cohort.next_sample = 2 * cohort.count;
    if (group) cohort.group = group;
  }
  if (!cohort.group) return std::nullopt;
  Finding& finding = findings_[*cohort.group];
  ++finding.count;
  finding.types.Add(cause.dtype);
  return finding.cause;
}

std::optional<size_t> Triage::Investigate(const Failure& failure, double timeout,
                                          bool unexplained) {
  Target& target = *group_[failure.member];
  const Profile& profile = *scope_.profile;
  Scenario scenario = ScenarioOf(failure, scope_);
  // Should this process be killed while it shrinks, the case is not lost.
  const Path unshrunk = out_ / Cat("unshrunk_", scenario.call.op, ".json");
  if (unexplained) WriteCaseFile(unshrunk, scenario);

  target.SetTimeout(timeout);
  if (!scenario.law.empty()) scenario = BlameOneCall(scenario, target, profile);
  const double seconds = winding_down_ ? 1 : unexplained ? shrink_seconds_ : shrink_seconds_ / 2;
  Diagnosis diagnosis(target, profile, timeout, meter_, hooks_.tick);
  const bool hang = failure.cause.kind == Kind::kTimeout;
  std::optional<Finding> finding = diagnosis.ShrinkAlone(scenario, seconds, hang);
  std::optional<size_t> group = finding ? Existing(*finding) : std::nullopt;
  if (!group && !(finding && diagnosis.Confirm(*finding))) {
    const std::vector<Case> history = HistoryOf(failure, scope_);
    scenario.before.insert(scenario.before.begin(), history.begin(), history.end());
    // Looking for state takes many restarts, so it is done once for a cohort.
    finding = unexplained && !hang ? diagnosis.ShrinkWithHistory(scenario, seconds) : std::nullopt;
    if (!finding && unexplained && !hang) {
      // The judge did see a wrong outcome, so it is reported, with the calls that led up to it.
      finding = {.scenario = scenario,
                 .cause = failure.cause,
                 .fault = {failure.cause.kind, "", failure.detail.data()},
                 .actual = Outcome::Unsupported("it did not fail again"),
                 .target = target.name(),
                 .failed_replays = 0};
      finding->cause.traits = {Trait::kEarlierCalls};
      finding->cause.size = 0;
    }
    if (finding) group = Existing(*finding);
  }
  if (!group && finding) group = Add(std::move(*finding));
  if (unexplained) RemoveCaseFile(unshrunk);
  return group;
}

std::optional<size_t> Triage::Existing(const Finding& finding) const {
  const bool erratic = finding.failed_replays < finding.replays;
  for (size_t i = 0; i < findings_.size(); ++i) {
    const Finding& other = findings_[i];
    if (other.cause.Signature() == finding.cause.Signature()) return i;
    // What does not fail reliably does not shrink reliably either.
    const bool unsteady =
        other.failed_replays < other.replays || other.cause.traits.Has(Trait::kEarlierCalls);
    if ((erratic || finding.cause.traits.Has(Trait::kEarlierCalls)) && unsteady &&
        other.cause.op == finding.cause.op && other.cause.kind == finding.cause.kind) {
      return i;
    }
  }
  return finding.minimal ? std::nullopt : Explaining(finding.cause);
}

size_t Triage::Add(Finding finding) {
  CompareMembers(finding, group_, *scope_.profile);
  Save(finding, out_);
  finding.count = 0;
  // A finding that was only half shrunk gives way to a finished one that explains it.
  const auto half_shrunk = std::ranges::find_if(findings_, [&](const Finding& other) {
    return !other.minimal && other.failed_replays > 0 && finding.minimal &&
           other.cause.kind == finding.cause.kind && finding.cause.Covers(other.cause) &&
           other.cause.SizeClass() == finding.cause.SizeClass();
  });
  if (half_shrunk != findings_.end()) {
    RemoveCaseFile(half_shrunk->file);
    finding.count = half_shrunk->count;
    finding.types = finding.types | half_shrunk->types;
    *half_shrunk = std::move(finding);
    return static_cast<size_t>(half_shrunk - findings_.begin());
  }
  findings_.push_back(std::move(finding));
  hooks_.found(findings_.back());
  return findings_.size() - 1;
}

}  // namespace tiebreak
