#include "fuzz/triage/cause.h"

#include <algorithm>
#include <cctype>
#include <ranges>

#include "reference/judge/families.h"
#include "targets/domain/domain.h"

namespace tiebreak {
namespace {

struct NamedSize {
  int64_t least;
  const char* name;
};
constexpr std::array<NamedSize, 4> kSizeClasses{
    {{3'000'000, "/huge"}, {12'000, "/large"}, {200, "/medium"}, {0, ""}}};

NamedSize ClassOf(int64_t size) {
  return *std::ranges::find_if(kSizeClasses, [&](NamedSize each) { return size >= each.least; });
}

bool IsRule(std::string_view name) { return std::ranges::count(NamesOf(Rule{}), name) > 0; }

std::string OriginOf(const Verdict& verdict) {
  const std::string& broke = verdict.fault.broke;
  const std::string& message = verdict.outcome.message;
  switch (verdict.fault.kind) {
    case Kind::kWrongValue:
      // Which other law an answer breaks depends on the values that happen to be there.
      return IsRule(broke) || broke == "index-range" || broke == "expected" ? broke : "";
    case Kind::kWrongShape:
      return broke;
    case Kind::kRejected:
    case Kind::kError:
      return verdict.outcome.exception;
    case Kind::kMemory:
      return message == kChangedOperand    ? "changed-operand"
             : message == kUnwrittenResult ? "unwritten"
                                           : "";
    default:
      return "";
  }
}

}  // namespace

Symptom Symptom::Of(const Verdict& verdict) {
  Symptom symptom{.kind = verdict.fault.kind, .offset = verdict.fault.offset};
  // The origin becomes part of a file's name.
  std::ranges::transform(OriginOf(verdict) | std::views::take(symptom.origin.size() - 1),
                         symptom.origin.begin(), [](unsigned char c) {
                           return std::isalnum(c) != 0 || c == '_' ? static_cast<char>(c) : '-';
                         });
  return symptom;
}

bool Symptom::MayBecome(const Symptom& other, bool same_shapes) const {
  if (kind != other.kind) return false;
  if (origin == other.origin) return true;
  return offset || other.offset ? offset == other.offset : kind == Kind::kWrongValue && same_shapes;
}

std::string Symptom::Way() const { return IsRule(origin.data()) ? "" : origin.data(); }

int64_t SizeClass(int64_t size) { return ClassOf(size).least; }

Cause Cause::Of(const Case& c, const Judge& judge, Symptom symptom) {
  return Of(c, TraitsOf(c, judge), symptom);
}

Cause Cause::Of(const Case& c, Traits traits, Symptom symptom) {
  return {c.op,   symptom,   ValueType(c),
          traits, SizeOf(c), WorkedExtents(c).value_or(Extents{}).length};
}

Cause Cause::Of(const Scenario& scenario, const Profile& profile, Symptom symptom) {
  Cause cause = Of(scenario.call, Judge(scenario.call, profile), symptom);
  cause.traits.AddIf(!scenario.before.empty(), Trait::kEarlierCalls);
  return cause;
}

Traits Cause::Needs() const {
  using enum Trait;
  Traits needs = traits - JudgeOf(op).IncidentalTraits(op);
  needs.AddIf(traits.Has(kTie) && symptom.origin.data() == Name(Rule::kTieOrder), kTie);
  // Shrinking ends at equal values, whose tie says nothing about a failure of another kind.
  if (kind() == Kind::kWrongShape) needs = needs - Traits{kTie};
  // Lost digits show at either end of a type, too.
  if (needs.Has(kDigits)) needs = needs - Traits{kNegative, kExtreme};
  // A smallest strided case may have rank 1 or 2, and one with several axes is a matrix anyway.
  return needs.HasAny({kStrided, kSeveralAxes, kSmallerIndices, kEmpty}) ? needs - Traits{kMatrix}
                                                                         : needs;
}

std::string Cause::Key() const {
  const std::string way = symptom.Way();
  return Cat(op, "/", kind(), "/", dtype, Needs().empty() ? "" : "/", Join(Needs(), "+"),
             ClassOf(size).name, way.empty() ? "" : "/", way);
}

}  // namespace tiebreak
