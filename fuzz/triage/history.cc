// Failures that a call does not show by itself: those that need earlier calls, or luck.
#include "fuzz/generate/follow_up.h"
#include "fuzz/shrink/elements.h"
#include "fuzz/shrink/layout.h"
#include "fuzz/triage/diagnosis.h"
#include "fuzz/triage/replay.h"

namespace tiebreak {
namespace {

constexpr int kFlakyTries = 4;
// A fault of chance passes each proof once in four times at most.
constexpr int kPrimerProofs = 5;

// An earlier call of the same shape, which is what most stale state comes from.
Case Primer(Case c, int variant) {
  if (variant == 0) return c;
  for (size_t i = 0; i < c.inputs.size(); ++i) {
    Tensor& input = c.inputs[i];
    const DType dtype = input.dtype();
    const bool data = Info(c.op).operands[i].role == Role::kData;
    const Scalar filler = !data || variant == 1 ? Scalar{dtype, 0}
                          : variant == 2        ? Scalar::Highest(dtype)
                                                : Scalar::Lowest(dtype);
    if (data || variant == 1) input = Mapped(input, dtype, [&](Scalar) { return filler; });
  }
  return c;
}
constexpr int kPrimerVariants = 4;

// A call that differs from `c` as `earlier` does from `call`, which has the same shapes.
std::vector<Case> DifferingAlike(Case c, const Case& call, const Case& earlier) {
  if (earlier.attrs != call.attrs) c.attrs = earlier.attrs;
  if (ValueType(earlier) != ValueType(call)) c = InType(c, ValueType(earlier));
  for (size_t i = 0; i < c.inputs.size(); ++i) {
    const Tensor& model = earlier.inputs[i];
    if (model.strides() != call.inputs[i].strides() && model.rank() == c.inputs[i].rank())
      c.inputs[i] = InLayoutOf(model, c.inputs[i]);
  }
  if (Judge(c, StrictProfile()).malformed()) return {};
  return {c};
}

}  // namespace

void Diagnosis::DropEarlierCalls(Finding& finding) {
  std::vector<Case>& before = finding.scenario.before;
  const auto keep_only = [&](const std::vector<Case>& calls) {
    if (Exhausted() || !Run({.call = finding.scenario.call, .before = calls}, true).failed())
      return false;
    before = calls;
    return true;
  };
  for (size_t i = before.size(); i-- > 0 && before.size() > 1;) {
    if (keep_only({before[i]})) return;
  }
  for (size_t i = before.size(); i-- > 0 && before.size() > 1;) {
    std::vector<Case> fewer = before;
    fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(i));
    keep_only(fewer);
  }
}

bool Diagnosis::HangsAgain(const Case& call, int64_t tries, double seconds) {
  Allow(seconds);
  const Scenario alone{call};
  Trial trial(alone.call, profile_);
  for (; tries > 0 && !Exhausted(); --tries) {
    if (Run(alone, trial, false, 1).outcome.status == Status::kTimedOut) return true;
  }
  return false;
}

std::optional<Finding> Diagnosis::ShrinkAfresh(const Case& call, double seconds) {
  const Verdict verdict = Run({call}, true);
  if (!verdict.failed() || !Run({call}, true).failed()) return std::nullopt;
  for (bool hasty = true; hasty;) {
    hasty = HasteFor(verdict.fault.kind) > 1;
    Allow(seconds);
    Finding finding =
        FindingOf({call}, verdict, target_, Cause::Of({call}, profile_, Symptom::Of(verdict)));
    Shrink(finding, call, [](const Case& c) { return Scenario{c}; }, true, 1);
    // Its lengths cannot be surveyed without restarts.
    finding.surveyed = true;
    if (Confirm(finding)) return finding;
  }
  return std::nullopt;
}

std::optional<Finding> Diagnosis::ShrinkWithHistory(const Scenario& scenario, double seconds) {
  Allow(seconds);
  const Case& call = scenario.call;
  const auto alone = [](const Case& c) { return Scenario{c}; };
  // A fault of chance comes back after a primer too, so a primer counts only if it works each time
  // and the call never fails without it.
  const auto needs = [&](const Scenario& staged) -> std::optional<Finding> {
    Verdict verdict;
    for (int i = 0; i < kPrimerProofs; ++i) {
      verdict = Run(staged, true);
      if (!verdict.failed() || Run({call}, true).failed()) return std::nullopt;
    }
    return FindingOf(staged, verdict, target_, Cause::Of(staged, profile_, Symptom::Of(verdict)));
  };
  for (int variant = 0; variant < kPrimerVariants && !Exhausted(); ++variant) {
    const auto primed = [variant](const Case& c) { return Scenario{c, {Primer(c, variant)}}; };
    std::optional<Finding> finding = needs(primed(call));
    if (!finding) continue;
    Shrink(*finding, call, primed, true, 1);
    return finding;
  }
  if (std::optional<Finding> finding =
          scenario.before.empty() ? std::nullopt : needs({call, scenario.before})) {
    DropEarlierCalls(*finding);
    if (const Case earlier = finding->scenario.before.back();
        finding->scenario.before.size() == 1 && earlier.op == call.op &&
        SameShapes(earlier, call)) {
      // A cache that is keyed on the shape shows only while both calls have the same one.
      const auto paired = [&](const Case& c) {
        return Scenario{c, DifferingAlike(c, call, earlier)};
      };
      if (Run(paired(call), true).failed()) {
        Shrink(*finding, call, paired, true, 1);
        return finding;
      }
    }
    const std::vector<Case> before = finding->scenario.before;
    Shrink(*finding, call, [&](const Case& c) { return Scenario{c, before}; }, true, 1);
    if (const Case last = finding->scenario.call; before.size() == 1) {
      Shrink(*finding, before[0], [&](const Case& c) { return Scenario{last, {c}}; }, true, 1);
    }
    return finding;
  }
  for (int i = 0; i < 10 * kFlakyReplays && (i < 2 || !Exhausted()); ++i) {
    const Verdict verdict = Run({call}, false);
    if (!verdict.failed()) continue;
    Finding finding =
        FindingOf({call}, verdict, target_, Cause::Of({call}, profile_, Symptom::Of(verdict)));
    Shrink(finding, call, alone, false, kFlakyTries);
    Confirm(finding, kFlakyReplays);
    // It has also passed once, or it would not be here.
    if (!finding.intermittent()) ++finding.replays;
    return finding;
  }
  return std::nullopt;
}

}  // namespace tiebreak
