// The fuzzer of the judge itself. Under each built-in profile it offers the right answer, a refusal
// and some damaged answers, and checks what must hold between the verdicts.
#include <cstdio>
#include <cstdlib>

#include "fuzz/generate/common/draw.h"
#include "fuzz/generate/decode.h"
#include "reference/judge/families.h"
#include "reference/judge/judge.h"

namespace tiebreak {
namespace {

constexpr int64_t kMostElements = 48;
constexpr int kDamagedAnswers = 6;

void Expect(bool holds, const Case& c, const Profile& profile, const char* what) {
  if (holds) return;
  std::fputs(Cat("Under ", profile.name(), "\nAssertion failure: ", c.op, "-", what, "\n").c_str(),
             stderr);
  std::abort();
}

// One element becomes a near miss: another of the case's values, a neighbour or a special value.
Tensor Damaged(Draw& draw, const Case& c, const Tensor& answer) {
  Tensor damaged = answer.RowMajorCopy();
  if (answer.size() == 0) return Tensor::Zeros(draw.OneIn(2) ? answer.dtype() : DType::kU8, {1});
  const DType dtype = answer.dtype();
  const int64_t position = draw.Below(answer.size());
  const Tensor& donor = c.inputs[draw.Below(std::ssize(c.inputs))];
  const uint64_t bits = answer.Flat(position).bits;
  const uint64_t mask = dtype == DType::kBool ? 1 : AllBits(dtype);
  Scalar value{dtype,
               draw.Pick<uint64_t>({0, bits + 1, bits - 1, bits ^ SignBit(dtype), mask,
                                    Scalar::Lowest(dtype).bits, Scalar::Highest(dtype).bits}) &
                   mask};
  if (donor.dtype() == dtype && donor.size() > 0 && draw.OneIn(2))
    value = donor.Flat(draw.Below(donor.size()));
  damaged.SetFlat(position, value);
  return damaged;
}

// Two elements change places in every result, which is legal if they tie or may come in any order.
Tensors Swapped(Draw& draw, Tensors answer) {
  const int64_t size = answer.front().size();
  const int64_t first = draw.Below(size);
  const int64_t second = std::min(first + draw.Between(1, 2), size - 1);
  for (Tensor& result : answer) {
    if (size == 0 || result.size() != size) continue;
    const Tensor before = std::exchange(result, result.RowMajorCopy());
    result.SetFlat(first, before.Flat(second));
    result.SetFlat(second, before.Flat(first));
  }
  return answer;
}

void CheckVerdicts(const Case& c, const Profile& profile, Draw draw) {
  const Judge judge(c, profile);
  if (judge.undefined()) return;
  const auto accepts = [&](const Judge& by, const Tensors& answer) {
    const Verdict verdict = by.Assess(Outcome::Answer(answer));
    Expect(!verdict.open_rule || OpsUnder(*verdict.open_rule).Has(c.op), c, profile,
           "excused-by-idle-rule");
    // Leaving a result out of a legal answer leaves it legal.
    for (size_t i = 0; verdict.passed() && answer.size() > 1 && i < answer.size(); ++i) {
      Tensors partial = answer;
      partial[i] = Tensor::Absent();
      Expect(by.Assess(Outcome::Answer(partial)).passed() != Info(c.op).results[i].needed, c,
             profile, "partial-misjudged");
    }
    return verdict.passed();
  };
  for (const Rule rule : judge.touched())
    Expect(OpsUnder(rule).Has(c.op), c, profile, "touches-idle-rule");
  const Status failure = draw.Pick({Status::kMemoryFault, Status::kCrashed, Status::kTimedOut});
  Expect(judge.Assess(Outcome::Without(failure, "")).failed(), c, profile, "failure-accepted");
  const bool may_refuse = judge.Assess(Outcome::Without(Status::kRefused, "")).passed();
  if (!judge.strict_answer()) {
    const bool may_answer = accepts(judge, {c.x()});
    return Expect(!judge.malformed() || (may_refuse && !may_answer), c, profile,
                  "malformed-accepted");
  }
  const Tensors& right = *judge.strict_answer();
  const bool plain = judge.touched().empty() || judge.touched() == RuleSet{Rule::kDuplicates};
  const bool strict = profile.name() == "strict";
  const bool refusable = !judge.touched().empty() && JudgeOf(c.op).Overwrites(c) &&
                         profile[c.op].Allow(Rule::kDuplicates, Choice::kErrorIfOverwritten);
  Expect(!(plain || strict) || !may_refuse || refusable, c, profile, "refusal-accepted");
  Expect(!(plain || strict) || !AdmitsStrictValues(profile[c.op]) || accepts(judge, right), c,
         profile, "right-refused");
  const Judge open(c, OpenProfile());
  // Arithmetic has a bound, or leaves the bits of a NaN open.
  const bool computes = JudgeOf(c.op).Computes(c);
  for (int i = 0; i < kDamagedAnswers; ++i) {
    const bool swaps = right.size() > 1 && draw.OneIn(2);
    Tensors damaged = swaps ? Swapped(draw, right) : right;
    Tensor& result = damaged[draw.Below(std::ssize(damaged))];
    if (!swaps) result = Damaged(draw, c, result);
    if (!accepts(judge, damaged) || AllIdentical(damaged, right)) continue;
    Expect(!strict || JudgeOf(c.op).LeavesOpen(c) || (computes && IsFloat(result.dtype())), c,
           profile, "damage-accepted");
    Expect(!plain || open.undefined() || accepts(open, damaged), c, profile, "looser-than-open");
  }
}

}  // namespace
}  // namespace tiebreak

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tiebreak;
  static const Scope kScope({.checks_calls = true}, StrictProfile(), Ops::All(), kMostElements);
  static const std::vector<Profile> kProfiles = [] {
    std::vector<Profile> profiles;
    for (const std::string_view name : BuiltInProfileNames())
      profiles.push_back(LoadProfile(std::string(name)));
    return profiles;
  }();
  const Recipe recipe = Recipe::Of({data, size});
  const Case c = Decode(recipe, kScope).call;
  for (size_t i = 0; i < kProfiles.size(); ++i)
    CheckVerdicts(c, kProfiles[i], Draw(Hash(recipe.Digest(), i)));
  return 0;
}
