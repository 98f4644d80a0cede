#include "fuzz/triage/identity.h"

#include <algorithm>
#include <tuple>

#include "core/files/digest.h"
#include "fuzz/shrink/elements.h"
#include "fuzz/triage/diagnosis.h"

namespace tiebreak {
namespace {

// What to make of a failure that is much like a finding, but not quite.
enum class Doubt : uint8_t {
  kNew,      // The finding is a known one, which must hide nothing.
  kSame,     // The run fails either way, and a second fault shows once the first is fixed.
  kChecked,  // It is known, but a second fault would also fail cases that are on record as passing.
};

template <class Test>
bool AnyForm(const Finding& finding, const Test& test) {
  return test(finding.cause) || std::ranges::any_of(finding.other_forms, test);
}

// A stray read is a wrong value, unless it meets the end of a page.
bool OneStrayAccess(const Cause& a, const Cause& b) {
  return a.kind() == Kind::kMemory && a.traits.Has(Trait::kPageEnd) && b.kind() != Kind::kTimeout &&
         a.Needs() - Traits{Trait::kPageEnd} == b.Needs() && a.dtype == b.dtype && a.size == b.size;
}

// Shrinking may be unable to drop these, whatever the fault.
constexpr Traits kCommonplace{Trait::kMatrix, Trait::kNoAxes};
// Shrinking can drop these wherever the fault allows, so one that is left is part of it.
constexpr Traits kTelling{Trait::kNaN,    Trait::kNegativeZero, Trait::kDenormal, Trait::kExtreme,
                          Trait::kDigits, Trait::kOutOfRange,   Trait::kMalformed};

Traits Unusual(const Cause& cause) { return cause.Needs() - kCommonplace; }

bool SameSize(const Cause& a, const Cause& b) {
  if (a.dtype == b.dtype)
    return a.SizeClass() == b.SizeClass() || (b.size / 2 <= a.size && a.size / 2 <= b.size);
  // A fault that begins at a count of bytes cannot be shrunk from one width of type to another.
  const auto bytes = [](const Cause& cause) {
    return static_cast<double>(cause.size) * SizeOf(cause.dtype);
  };
  return SizeOf(a.dtype) != SizeOf(b.dtype) && std::min(a.size, b.size) > 2 &&
         std::abs(bytes(a) - bytes(b)) < 8;
}

// A miscalculated index gives a wrong answer, one out of range or an exception, by where it lands.
bool Miscalculated(const Cause& a, const Cause& b) {
  const auto could_be = [](Kind kind) { return kind < Kind::kLaw || kind == Kind::kRejected; };
  return could_be(a.kind()) && could_be(b.kind()) &&
         !(a.traits & b.traits).HasAny(kTelling | Traits{Trait::kTie});
}

// Whether `other` is a form of the fault that `base` shows, whose lengths have been surveyed.
bool FormOf(const Cause& base, const Cause& other, Doubt doubt) {
  if (base.op != other.op) return false;
  if (OneStrayAccess(base, other) || OneStrayAccess(other, base)) return true;
  // A huge case is too slow to shrink to any exact length.
  if (!SameSize(base, other) || (base.SizeClass() < 3 && !base.FailsAtLengthOf(other)))
    return false;
  const Traits shared = Unusual(base) & Unusual(other);
  const Traits more = Unusual(other) - shared;
  const Traits fewer = Unusual(base) - shared;
  const bool alike =
      base.symptom.MayBeRenamed(other.symptom) || base.symptom.Matches(other.symptom);
  if (alike && more.empty() && fewer.empty()) {
    return doubt == Doubt::kChecked || other.Needs().Has(Trait::kMatrix) ||
           !base.Needs().Has(Trait::kMatrix);
  }
  // Beyond that, only something unusual that both need suggests one fault.
  if (doubt == Doubt::kNew || (shared.empty() && base.SizeClass() == 0)) return false;
  // With more or much that is unusual, the same wrong answer may break another rule.
  const bool renamed = (more != fewer || shared.size() > 2) && base.kind() == Kind::kWrongValue &&
                       other.kind() == Kind::kWrongValue;
  return (alike || renamed || Miscalculated(base, other)) && !(more | fewer).HasAny(kTelling) &&
         (fewer.empty() || doubt == Doubt::kChecked);
}

// Shrinking might have shown a special value to be failing as a negative number.
Cause MaybeNegative(Cause cause) {
  cause.traits.AddIf(cause.traits.HasAny({Trait::kExtreme, Trait::kDenormal}), Trait::kNegative);
  return cause;
}

auto RankOf(const Finding& finding) {
  const Case& c = finding.scenario.call;
  double complexity = 0;
  for (const Tensor& input : c.inputs) {
    for (int64_t i = 0; i < std::min<int64_t>(input.size(), 1000); ++i)
      complexity += Complexity(input.Flat(i));
  }
  return std::tuple(finding.intermittent(), !finding.minimal, finding.fault.excess < kPlainExcess,
                    finding.scenario.before.size(), finding.cause.Needs().size(),
                    finding.cause.size, Info(finding.cause.dtype).preference, c.ElementTotal(),
                    complexity, DigestOf(c));
}

}  // namespace

bool Explains(const Finding& finding, const Cause& failure) {
  // What fails by chance says nothing of a failure that may come every time.
  if (finding.intermittent()) return false;
  return AnyForm(finding, [&](const Cause& form) {
    // Shrinking prefers f32, so a fault that ends in another type is likely to be that type's own.
    // A known one has to show itself in each type.
    const bool type_fits =
        (form.dtype == DType::kF32 && !finding.known) || finding.types.Has(failure.dtype);
    return type_fits && (form.symptom.Matches(failure.symptom) || failure.kind() == Kind::kLaw) &&
           form.Covers(failure);
  });
}

bool SameFault(const Finding& earlier, const Finding& later) {
  // What does not fail reliably does not shrink reliably either.
  if (earlier.unsteady() || later.unsteady()) {
    return earlier.unsteady() && later.unsteady() && earlier.cause.op == later.cause.op &&
           earlier.cause.kind() == later.cause.kind();
  }
  if (!later.minimal && Explains(earlier, earlier.known ? later.cause : MaybeNegative(later.cause)))
    return true;
  if (!earlier.minimal && Explains(later, earlier.cause) && !earlier.known) return true;
  const Doubt doubt = !earlier.known    ? Doubt::kSame
                      : earlier.sampled ? Doubt::kChecked
                                        : Doubt::kNew;
  return AnyForm(earlier, [&](const Cause& form) {
    return AnyForm(later, [&](const Cause& other) {
      return FormOf(form, other, doubt) ||
             (later.surveyed && !earlier.known && FormOf(other, form, doubt));
    });
  });
}

bool ShowsBetter(const Finding& a, const Finding& b) { return RankOf(a) < RankOf(b); }

}  // namespace tiebreak
