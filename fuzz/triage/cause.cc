#include "fuzz/triage/cause.h"

#include <algorithm>
#include <array>

#include "reference/judge/families.h"

namespace tiebreak {
namespace {

// The traits that tell faults apart. A smallest strided case may have rank 1 or 2, and a smallest
// one with several axes is a matrix anyway. Lost digits show at either end of a type, too.
Traits Telling(Traits traits) {
  if (traits.Has(Trait::kDigits)) traits = traits - Traits{Trait::kNegative, Trait::kExtreme};
  const bool implied =
      traits.HasAny({Trait::kStrided, Trait::kSeveralAxes, Trait::kSmallerIndices, Trait::kEmpty});
  return implied ? traits - Traits{Trait::kMatrix} : traits;
}

}  // namespace

Cause Cause::Of(const Case& c, const Judge& judge, Kind kind) {
  // Shrinking ends at equal values, whose tie says nothing about a wrong shape.
  Traits incidental = JudgeOf(c.op).IncidentalTraits();
  incidental.AddIf(kind == Kind::kWrongShape, Trait::kTie);

  return {c.op, kind, ValueType(c), TraitsOf(c, judge) - incidental, SizeOf(c)};
}

Cause Cause::Of(const Scenario& scenario, const Profile& profile, Kind kind) {
  Cause cause = Of(scenario.call, Judge(scenario.call, profile), kind);
  cause.traits.AddIf(!scenario.before.empty(), Trait::kEarlierCalls);
  return cause;
}

int Cause::SizeClass() const {
  return size < 200 ? 0 : size < 12'000 ? 1 : size < 3'000'000 ? 2 : 3;
}

bool Cause::Covers(const Cause& other) const {
  // A threshold in bytes is up to 8 times as many elements in another type.
  return op == other.op && other.size >= size / 8 &&
         other.traits.HasAll(Telling(traits) - Traits{Trait::kEarlierCalls});
}

std::string Cause::Signature() const {
  static constexpr std::array kSizeNames{"", "/medium", "/large", "/huge"};
  const Traits telling = Telling(traits);
  return Cat(op, "/", kind, "/", dtype, telling.empty() ? "" : "/", Join(telling, "+"),
             kSizeNames[static_cast<size_t>(SizeClass())]);
}

}  // namespace tiebreak
