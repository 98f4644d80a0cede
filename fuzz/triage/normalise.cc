// One fault may have several smallest cases: on other special values, in types of other widths, or
// as a wrong value and as a stray read. These steps move each to one normal form, on their own
// evidence that the fault is still the same.
#include <algorithm>

#include "fuzz/generate/common/scalars.h"
#include "fuzz/shrink/elements.h"
#include "fuzz/shrink/layout.h"
#include "fuzz/triage/diagnosis.h"
#include "fuzz/triage/variants.h"
#include "fuzz/triage/without.h"
#include "reference/judge/families.h"
#include "reference/semantics/order.h"
#include "reference/semantics/reference.h"

namespace tiebreak {
namespace {

using Runner = std::function<Verdict(const Case&)>;
using Values = std::vector<Scalar>;

constexpr size_t kMostValues = 12;
constexpr Traits kSpecial{Trait::kNaN, Trait::kNegativeZero, Trait::kDenormal, Trait::kExtreme};

// The bits of a NaN that was computed say nothing.
bool SameAnswer(const Case& c, const Tensors& a, const Tensors& b) {
  if (!JudgeOf(c.op).Computes(c)) return AllIdentical(a, b);
  const auto plain = [](const Tensor& result) {
    if (!result.present()) return result;
    return Mapped(result, result.dtype(),
                  [](Scalar each) { return each.IsNaN() ? Scalar::QuietNaN(each.dtype) : each; });
  };
  return std::ranges::equal(a, b, Identical, plain, plain);
}

// One special value for another, where the very same answer breaks the very same law.
std::optional<Case> OtherSpecial(const Finding& finding, const Values& values, const Runner& run) {
  for (size_t i = 0; i < values.size(); ++i) {
    const DType dtype = values[i].dtype;
    if (!TraitsOf(values[i]).HasAny(kSpecial)) continue;
    for (const Scalar plainer :
         {Scalar::FromInt(dtype, -1), Scalar::Highest(dtype), Scalar::Lowest(dtype)}) {
      const bool kind_is_plainer =
          TraitsOf(plainer) != TraitsOf(values[i]) && Complexity(plainer) < Complexity(values[i]);
      // Only what had a sign may have been failing as a negative number.
      if (!kind_is_plainer || (TraitsOf(plainer).Has(Trait::kNegative) && !values[i].HasSignBit()))
        continue;
      Values images = values;
      images[i] = plainer;
      Case c = Substituted(finding.scenario.call, values, images);
      const Verdict verdict = run(c);
      if (verdict.failed() && verdict.fault.kind == finding.fault.kind &&
          verdict.fault.broke == finding.fault.broke &&
          verdict.outcome.exception == finding.actual.exception &&
          SameAnswer(c, verdict.outcome.results, finding.actual.results)) {
        return c;
      }
    }
  }
  return std::nullopt;
}

// The same order among neighbouring values, where the target confuses those as well: it has lost
// digits, which is why a denormal became 0 or a large number infinite.
std::optional<Case> CloseValues(const Finding& finding, const Values& values, const Runner& run) {
  const DType dtype = values.front().dtype;
  if (!IsFloat(dtype) || values.size() < 2 || values.back().IsNaN() ||
      finding.fault.kind != Kind::kWrongValue ||
      !finding.cause.traits.HasAny({Trait::kDenormal, Trait::kExtreme})) {
    return std::nullopt;
  }
  const auto spaced = [&](int64_t gap) {
    Values images{Scalar::FromInt(dtype, 1)};
    for (size_t i = 1; i < values.size(); ++i) {
      images.push_back(
          generate::Neighbour(images.back(), Order{}.Tied(values[i], values[i - 1]) ? 0 : gap));
    }
    return Substituted(finding.scenario.call, values, images);
  };
  const Case close = spaced(1);
  const Verdict verdict = run(close);
  const bool same = verdict.failed() && verdict.fault.kind == Kind::kWrongValue &&
                    verdict.fault.offset == finding.fault.offset;
  // Each is twice the last, if the type has room for that.
  const int wide =
      std::clamp(BitsOf(dtype) - 2 - BitWidth(std::ssize(values)), 0, FractionBits(dtype));
  return same && run(spaced(int64_t{1} << wide)).passed() ? std::optional(close) : std::nullopt;
}

// The same order among numbers up to 0, where the least normal number fails as a denormal does: the
// target has taken that number for the least of all.
std::optional<Case> UpToZero(const Finding& finding, const Values& values, const Runner& run) {
  const DType dtype = values.front().dtype;
  if (!IsFloat(dtype) || values.size() != 2 || !values[0].IsZero()) return std::nullopt;
  const Scalar least_normal{dtype, uint64_t{1} << FractionBits(dtype)};
  if (values[1].bits > least_normal.bits) return std::nullopt;
  const auto alike = [&](const Case& c) {
    const Verdict verdict = run(c);
    return verdict.failed() && verdict.fault.kind == finding.fault.kind;
  };
  const Case& c = finding.scenario.call;
  const Scalar twice{dtype, 2 * least_normal.bits};
  const Case lowered = Substituted(c, values, {Scalar::FromInt(dtype, -1), values[0]});
  const bool same = alike(Substituted(c, values, {values[0], least_normal})) &&
                    run(Substituted(c, values, {values[0], twice})).passed() && alike(lowered);
  return same ? std::optional(lowered) : std::nullopt;
}

// Whether `results` are what comes of taking the data's bits for integers of type `as`.
bool AsIfIntegers(const Case& c, DType as, const Tensors& results) try {
  Case cast = c;
  for (const size_t i : OperandsIn(c, Role::kData)) {
    cast.inputs[i] = Mapped(c.inputs[i], as, [&](Scalar value) { return Scalar{as, value.bits}; });
  }
  return std::ranges::equal(ReferenceResults(cast), results, [](const Tensor& a, const Tensor& b) {
    return a.shape() == b.shape() && SizeOf(a.dtype()) == SizeOf(b.dtype()) && SameFootprint(a, b);
  });
} catch (const InvalidCase&) {
  return false;
}

// Small numbers of both signs, where the target's every answer is that of comparing raw bits.
std::optional<Case> RawBits(const Finding& finding, const Runner& run) {
  constexpr int kDraws = 24;
  const Case& start = finding.scenario.call;
  const DType dtype = start.x().dtype();
  if (!IsFloat(dtype) || !finding.actual.answered()) return std::nullopt;
  for (const DType as : kIntegerTypes) {
    if (SizeOf(as) != SizeOf(dtype) || !AsIfIntegers(start, as, finding.actual.results)) continue;
    std::optional<Case> failing;
    int draw = 0;
    for (; draw < kDraws; ++draw) {
      const Case c = Redrawn(start, draw % 2 == 0 ? -99 : -49, 99, draw);
      const Verdict verdict = run(c);
      if (!verdict.compared() || !AsIfIntegers(c, as, verdict.outcome.results)) break;
      if (verdict.failed() && !failing) failing = c;
    }
    if (draw == kDraws && failing) return failing;
  }
  return std::nullopt;
}

std::optional<Case> PlainerValues(const Finding& finding, const Runner& run) {
  const Traits traits = finding.cause.traits;
  if (!traits.HasAny(kSpecial | Traits{Trait::kDigits}) || finding.cause.symptom.Costly())
    return std::nullopt;
  const std::optional<Values> values = DistinctValues(finding.scenario.call);
  if (!values || values->empty()) return std::nullopt;
  if (std::optional<Case> lowered = UpToZero(finding, *values, run)) return lowered;
  if (!traits.HasAny(kSpecial)) return std::nullopt;
  if (values->size() > kMostValues) return CloseValues(finding, *values, run);
  std::optional<Case> plainer = RawBits(finding, run);
  if (!plainer) plainer = CloseValues(finding, *values, run);
  return plainer ? plainer : OtherSpecial(finding, *values, run);
}

// A matrix with wider gaps between its dense rows, so that each starts at an aligned address.
std::optional<Case> AtAlignedPitch(Case c) {
  constexpr int64_t kAlignment = 64;  // In elements, and so in bytes too.
  Layout layout = Layout::Of(c.x());
  if (c.x().rank() != 2 || c.x().strides()[layout.order[0]] != 1) return std::nullopt;
  const int64_t across = layout.order[1];
  if (c.x().strides()[across] <= 0) return std::nullopt;
  layout.pad[across] += kAlignment - c.x().strides()[across] % kAlignment;
  c.inputs[0] = layout.Apply(c.x());
  return c;
}

}  // namespace

// Nothing, unless `form` fails with that kind and shrinks to the end.
std::optional<Finding> Diagnosis::Shrunk(const Case& form, Kind kind, Traits held) {
  std::optional<Finding> other = Exhausted() ? std::nullopt : Try({form});
  if (!other || other->cause.kind() != kind) return std::nullopt;
  Shrink(*other, form, [](const Case& each) { return Scenario{each}; }, {.held = held});
  return other->minimal ? other : std::nullopt;
}

Verdict Diagnosis::RunInStep(const Case& c) {
  return Exhausted() ? Verdict{Verdict::State::kUnsupported} : Run({c});
}

// A stray read gives a wrong value, unless it meets the end of a page. So does an operand that
// happens to fill its pages.
std::optional<Finding> Diagnosis::AsStrayRead(const Finding& finding) {
  const Case& c = finding.scenario.call;
  const Cause& cause = finding.cause;
  const bool guard_hit = finding.actual.message == kGuardHit;
  if (cause.traits.Has(Trait::kPageEnd) || (!guard_hit && cause.kind() != Kind::kWrongValue))
    return std::nullopt;
  Case at_end = c;
  for (Tensor& input : at_end.inputs) input.set_placement({.at_page_end = true});
  std::optional<Finding> stray = Shrunk(at_end, Kind::kMemory, {Trait::kPageEnd});
  if (!stray || guard_hit) return stray;
  // What lies past an operand would win against any value, unless the target masks it.
  const bool same = SameShapes(stray->scenario.call, c) && !cause.Core().HasAny(kValueTraits) &&
                    RunInStep(Without(stray->scenario.call, Trait::kPageEnd).value_or(c)).failed();
  return same ? stray : std::nullopt;
}

// A later row of a matrix may matter only for its misaligned start.
std::optional<Finding> Diagnosis::AsMisalignedRow(const Finding& finding) {
  const Cause& cause = finding.cause;
  if (cause.rows <= 1) return std::nullopt;
  std::optional<Case> shifted = finding.scenario.call;
  if (!cause.Core().empty()) {
    shifted = cause.Core() == Traits{Trait::kStrided} ? AtAlignedPitch(*shifted) : std::nullopt;
    if (!shifted || !RunInStep(*shifted).passed()) return std::nullopt;
  }
  shifted->inputs[0].set_placement({.misalign = 1});
  std::optional<Finding> row = Shrunk(*shifted, cause.kind(), {Trait::kMisaligned});
  return row && (guide_.arrived(*row) || row->cause.rows == 1) ? row : std::nullopt;
}

// An update that is lost looks like one that came early, while another has the same place.
std::optional<Finding> Diagnosis::AsLostUpdate(const Finding& finding) {
  if (finding.fault.broke != Name(Rule::kDuplicates)) return std::nullopt;
  const std::optional<Case> apart = Without(finding.scenario.call, Trait::kDuplicates);
  return apart ? Shrunk(*apart, finding.cause.kind()) : std::nullopt;
}

// A NaN changes what the right answer is, even where the target is wrong for another reason.
std::optional<Finding> Diagnosis::WithoutIdleNaN(const Finding& finding) {
  const Case& call = finding.scenario.call;
  if (!MishandlesNaN(call, finding.fault)) return std::nullopt;
  const DType dtype = call.x().dtype();
  for (const Scalar stand_in :
       {Scalar{dtype, 0}, CommonValue(call.x()), Scalar::Lowest(dtype), Scalar::Highest(dtype)}) {
    if (!finding.cause.traits.HasAll(TraitsOf(stand_in))) continue;
    Case plain = call;
    plain.inputs[0] =
        Mapped(call.x(), dtype, [&](Scalar each) { return each.IsNaN() ? stand_in : each; });
    if (SurfaceTraits(plain).Has(Trait::kNaN)) continue;
    const Verdict verdict = RunInStep(plain);
    if (verdict.failed() && AllIdentical(verdict.outcome.results, finding.actual.results) &&
        ExplanationsOf(call, finding.actual, profile_).empty())
      return Shrunk(plain, Kind::kWrongValue);
  }
  return std::nullopt;
}

// A fault that begins at a number of bytes begins at another length in another type.
std::optional<Finding> Diagnosis::InPlainerType(const Finding& finding) {
  const Case& c = finding.scenario.call;
  const Cause& cause = finding.cause;
  for (const DType dtype : ByPreference(ValueTypes(target_.abilities(), c.op))) {
    if (dtype == cause.dtype || cause.kind() == Kind::kTimeout) break;
    for (const Case& form : AtSameBytes(c, dtype)) {
      std::optional<Finding> other = Shrunk(form, cause.kind());
      if (other && SameShapes(other->scenario.call, form)) return other;
      if (other) break;
    }
  }
  return std::nullopt;
}

std::optional<Finding> Diagnosis::NormalForm(const Finding& finding) {
  if (finding.cause.traits.Has(Trait::kMalformed)) return std::nullopt;
  for (const auto step : {&Diagnosis::AsStrayRead, &Diagnosis::AsMisalignedRow,
                          &Diagnosis::AsLostUpdate, &Diagnosis::WithoutIdleNaN}) {
    if (std::optional<Finding> normal = (this->*step)(finding)) return normal;
  }
  const std::optional<Case> plainer =
      PlainerValues(finding, [this](const Case& c) { return RunInStep(c); });
  return plainer ? Shrunk(*plainer, finding.cause.kind()) : InPlainerType(finding);
}

}  // namespace tiebreak
