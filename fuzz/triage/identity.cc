#include "fuzz/triage/identity.h"

#include <algorithm>
#include <tuple>

#include "core/files/digest.h"
#include "fuzz/shrink/elements.h"
#include "fuzz/triage/diagnosis.h"

namespace tiebreak {
namespace {

template <class Test>
bool AnyForm(const Finding& finding, const Test& test) {
  return test(finding.cause) || std::ranges::any_of(finding.other_forms, test);
}

// A stray read is a wrong value, unless it meets the end of a page.
bool OneStrayAccess(const Cause& a, const Cause& b) {
  return a.kind() == Kind::kMemory && a.traits.Has(Trait::kPageEnd) && b.kind() != Kind::kTimeout &&
         a.Needs() - Traits{Trait::kPageEnd} == b.Needs() && a.dtype == b.dtype && a.size == b.size;
}

bool SameCause(const Cause& earlier, const Cause& later) {
  if (earlier.op != later.op) return false;
  if (OneStrayAccess(earlier, later) || OneStrayAccess(later, earlier)) return true;
  if (!earlier.symptom.Matches(later.symptom) || earlier.Needs() != later.Needs()) return false;
  if (!earlier.FailsAtLengthOf(later)) return false;
  if (earlier.dtype == later.dtype) {
    return earlier.SizeClass() == later.SizeClass() ||
           (later.size / 2 <= earlier.size && earlier.size / 2 <= later.size);
  }
  // A fault that begins at a count of bytes cannot be shrunk from one width of type to another.
  const auto bytes = [](const Cause& cause) {
    return static_cast<double>(cause.size) * SizeOf(cause.dtype);
  };
  return SizeOf(earlier.dtype) != SizeOf(later.dtype) && std::min(earlier.size, later.size) > 2 &&
         std::abs(bytes(earlier) - bytes(later)) < 8;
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
    const bool type_fits = form.dtype == DType::kF32 || finding.types.Has(failure.dtype);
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
  if (!later.minimal && Explains(earlier, later.cause)) return true;
  if (!earlier.minimal && Explains(later, earlier.cause) && !earlier.known) return true;
  return AnyForm(earlier, [&](const Cause& form) {
    return AnyForm(later, [&](const Cause& other) { return SameCause(form, other); });
  });
}

bool ShowsBetter(const Finding& a, const Finding& b) { return RankOf(a) < RankOf(b); }

}  // namespace tiebreak
