// Where else a fault shows: its smallest case is tried at other lengths and in other types.
#include <algorithm>
#include <map>
#include <set>

#include "fuzz/shrink/elements.h"
#include "fuzz/shrink/shrinker.h"
#include "fuzz/triage/diagnosis.h"
#include "fuzz/triage/variants.h"
#include "reference/judge/families.h"

namespace tiebreak {
namespace {

// Below this, a case is small because of its values, and its size is not worth a remark.
constexpr int64_t kLeastThreshold = 5;
// Kernels work in blocks of up to this many elements, whatever the length of the row.
constexpr int64_t kLargestBlock = 512;
constexpr int64_t kMostScanned = 12'000;
constexpr int kRedraws = 4;

// Nothing, if that cannot be told.
using Fails = std::function<std::optional<bool>(const Case&)>;

// Its lengths are places among those that the limits allow, counting from 1, until the end.
class LengthSurvey {
 public:
  LengthSurvey(const Case& c, size_t nth, const Domain& domain, const Fails& fails)
      : stretcher_(c, nth),
        allowed_(AllowedExtents(domain, c, stretcher_.link().data_axis)),
        fails_(fails),
        first_(allowed_.CountUpTo(stretcher_.length())) {
    if (first_ == 0) return;
    starts_here_ = stretcher_.length() >= kLeastThreshold && At(first_ - 1) == false;
    end_ = Next(first_, false);
    again_ = end_ > 0 ? Next(end_, true) : 0;
    if (end_ > 0 && again_ == 0 && SizeOf(c) <= kMostScanned) again_ = Scan(end_);
    const int64_t second_end = again_ > 0 ? Next(again_, false) : 0;
    // One fault comes back in runs of a like length. A longer run is another fault.
    if (second_end == 0 || second_end - again_ > 2 * end_) again_ = 0;
    const int64_t period = second_end - end_;
    if (again_ > 0 && allowed_.ranges().size() == 1 && At(again_ + period) == true &&
        At(second_end + period - 1) == true && At(second_end + period) == false &&
        At(again_ + period - 1) == false)
      period_ = period;
    words_ = starts_here_ ? Describe(c) : "";
  }

  // Such as "passes at 4095 elements, fails at 4096". Empty if size is no factor.
  const std::string& words() const { return words_; }

  Lengths lengths() const {
    if (first_ == 0 || !stretcher_.Decisive()) return {};
    const int64_t first = starts_here_ || (end_ == first_ + 1) ? stretcher_.length() : 0;
    if (end_ > 0 && again_ == 0) return {first, allowed_.Nth(end_ - 1)};
    if (period_ == 0) return {starts_here_ ? first : 0};
    const int64_t step = allowed_.ranges().front().step;
    const int64_t run = (end_ + period_ - again_ - 1) * step + 1;
    const int64_t start = allowed_.Nth(again_) - period_ * step;
    return {.first = std::max<int64_t>(start, 0),
            .step = start < 0 ? 1 : period_ * step,
            .run = start < 0 ? 1 : run};
  }

 private:
  // Whether the case fails at that length in any way.
  std::optional<bool> At(int64_t length) {
    if (length < 1 || length > allowed_.size()) return std::nullopt;
    const auto [known, is_new] = seen_.try_emplace(length);
    for (int i = 0; is_new && i < Stretcher::kWays && known->second != true; ++i) {
      const int way = (best_way_ + i) % Stretcher::kWays;
      const std::optional<Case> c = stretcher_.At(allowed_.Nth(length), way);
      if (const std::optional<bool> failed = c ? fails_(*c) : std::nullopt) known->second = failed;
      if (known->second == true) best_way_ = way;
    }
    return known->second;
  }

  // The first length after `start` that fails, or that passes; 0 if none is found. Only those just
  // after it, and those at which a block or a multiple could end, are looked at.
  int64_t Next(int64_t start, bool failing) {
    std::set<int64_t> lengths{start + 3, 2 * first_ - 1, 2 * first_, 2 * first_ + 1};
    for (int64_t block = 1; block <= std::max(start, kLargestBlock); block *= 2)
      lengths.insert({start + block, first_ + block, (start / block + 1) * block});
    int64_t below = start;
    for (int64_t above : lengths) {
      if (above <= start) continue;
      if (At(above) != failing) {
        below = above;
        continue;
      }
      while (above - below > 1) {
        const int64_t middle = below + (above - below) / 2;
        (At(middle) == failing ? above : below) = middle;
      }
      return above;
    }
    return 0;
  }

  // The same for a period that is no power of two. Each length is tried, but in one way only.
  int64_t Scan(int64_t start) {
    for (int64_t length = start + 1; length <= std::min(start + kLargestBlock, allowed_.size());
         ++length) {
      const std::optional<Case> c = stretcher_.At(allowed_.Nth(length), best_way_);
      if (c && fails_(*c) == true) return length;
    }
    return 0;
  }

  std::string Describe(const Case& c) const {
    const int64_t axis = stretcher_.link().data_axis;
    const int64_t first = stretcher_.length();
    const int64_t before = allowed_.Nth(first_ - 1);
    const std::string unit = axis == Link::kNone  ? " indices"
                             : SizeOf(c) == first ? " elements"
                                                  : Cat(" elements on axis ", axis);
    if (end_ == 0) {
      const bool goes_on = std::ranges::any_of(seen_, [&](const auto& tried) {
        return tried.first > first_ && tried.second.value_or(false);
      });
      return Cat("passes at ", before, unit, ", fails at ", first,
                 goes_on ? "" : "; no longer case was judged");
    }
    const int64_t last = allowed_.Nth(end_ - 1);
    return Cat("fails at ", first, last > first ? Cat(" to ", last) : "", unit,
               period_ > 0  ? Cat(" and every ", period_ * allowed_.ranges().front().step, " after")
               : again_ > 0 ? Cat(" and again from ", allowed_.Nth(again_))
                            : "",
               ", but not at ", before, " or ", allowed_.Nth(end_));
  }

  Stretcher stretcher_;
  Numbers allowed_;
  const Fails& fails_;
  std::map<int64_t, std::optional<bool>> seen_;
  int best_way_ = 0;
  int64_t first_;             // That of the case.
  bool starts_here_ = false;  // The one before passes.
  int64_t end_ = 0;           // The next that passes, if any was found.
  int64_t again_ = 0;         // The next after that to fail, if runs go on in turns ...
  int64_t period_ = 0;        // ... and how often, if that is regular.
  std::string words_;
};

std::vector<Explanation> Explained(const Finding& shrunk, const Profile& profile) {
  const Case& call = shrunk.scenario.call;
  std::vector<Explanation> explanations;
  if (IsRule(shrunk.fault.broke)) explanations = ExplanationsOf(call, shrunk.actual, profile);
  if (!MishandlesNaN(call, shrunk.fault)) return explanations;
  // The fault needs its NaN, so a rule about other values fits only by chance.
  std::erase_if(explanations, [](Explanation each) {
    return each.rule != Rule::kNaN && each.rule != Rule::kNaNOrder;
  });
  return explanations;
}

// The shrunk case in another type. Rounding in a narrow type may hide a computed error on just
// those values, so other values come too.
std::vector<Case> FormsIn(DType dtype, const Finding& shrunk) {
  const Case& call = shrunk.scenario.call;
  std::vector<Case> forms = InOtherType(call, dtype);
  if (forms.empty() || !JudgeOf(call.op).Computes(call) ||
      shrunk.cause.Needs().HasAny(kValueTraits))
    return forms;
  for (int seed = 0; seed < kRedraws; ++seed) forms.push_back(Redrawn(forms.front(), -4, 9, seed));
  return forms;
}

}  // namespace

void Diagnosis::Survey(Finding& finding) {
  const Case& call = finding.scenario.call;
  const Cause& cause = finding.cause;
  When& when = finding.when = When::Around(cause);
  // Such a case keeps much that the fault does not need.
  if (finding.intermittent()) {
    when = {};
  } else if (finding.unsteady()) {
    when = {.with = {Trait::kEarlierCalls}};
  } else if (!finding.minimal && !budget_.hurried()) {
    when = {.least_size = when.least_size};
  }
  if (finding.unsteady() || !finding.minimal || cause.traits.Has(Trait::kMalformed)) return;
  StartStep(call);
  finding.explanations = Explained(finding, profile_);
  const Domain& domain = target_.abilities()[cause.op];
  const int64_t most = std::min(budget_.max_elements, target_.abilities().max_elements);
  const bool valid = Judge(call, profile_).strict_error().empty();
  const Fails fails = [&](const Case& c) -> std::optional<bool> {
    if (Exhausted() || std::ranges::max(c.inputs, {}, &Tensor::size).size() > most) return {};
    try {
      Trial trial(c, profile_);
      if (trial.judge().malformed() || trial.judge().strict_error().empty() != valid) return {};
      const Verdict verdict = Run({.call = c, .law = finding.scenario.law}, trial, false,
                                  cause.kind() == Kind::kTimeout);
      if (verdict.passed()) return false;
      // A failure of another kind hides whether this one is there too.
      return verdict.failed() && verdict.fault.kind == cause.kind() ? std::optional(true)
                                                                    : std::nullopt;
    } catch (const InputError&) {
      return {};  // It is past a limit.
    }
  };

  // A narrow type may lack the room for this case's plain values, and still show the fault.
  const bool plain = !cause.traits.HasAny(kValueTraits - Traits{Trait::kTie});
  std::vector<Case> rescaled;
  for (const DType dtype : ValueTypes(domain, cause.op) - when.types) {
    const std::vector<Case> forms = FormsIn(dtype, finding);
    const auto failing = [&](const Case& c) { return fails(c) == true; };
    when.types.AddIf(
        forms.empty() ? plain && dtype != DType::kBool : std::ranges::any_of(forms, failing),
        dtype);
    if (when.types.Has(dtype) && SizeOf(dtype) <= SizeOf(cause.dtype)) continue;
    const std::vector<Case> others = AtSameBytes(call, dtype);
    if (const auto found = std::ranges::find_if(others, failing); found != others.end())
      rescaled.push_back(*found);
  }

  const LengthSurvey longest(call, 0, domain, fails);
  finding.threshold = longest.words();
  if (finding.threshold.empty() && Stretcher(call, 1).length() >= kLeastThreshold)
    finding.threshold = LengthSurvey(call, 1, domain, fails).words();
  // Half a survey could take a recurring fault for an isolated one.
  when.length = Exhausted() ? Lengths{} : longest.lengths();
  for (const Case& c : rescaled) when.Widen(Cause::Of(c, cause.traits, cause.symptom));
}

}  // namespace tiebreak
