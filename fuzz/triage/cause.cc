#include "fuzz/triage/cause.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "fuzz/shrink/elements.h"
#include "reference/judge/families.h"

namespace tiebreak {
namespace {

constexpr Traits kRank{Trait::kMatrix, Trait::kNoAxes};

constexpr Traits kGeometry{Trait::kDuplicates, Trait::kNegativeIndex, Trait::kSmallerIndices,
                           Trait::kEmpty,      Trait::kStride,        Trait::kDilation,
                           Trait::kPadding,    Trait::kBorder,        Trait::kManyAxes};

struct NamedSize {
  int64_t least;
  const char* name;
};
constexpr std::array<NamedSize, kSizeClasses> kNamedSizes{
    {{0, ""}, {200, "/medium"}, {12'000, "/large"}, {3'000'000, "/huge"}}};

std::string OriginOf(const Verdict& verdict) {
  const std::string& broke = verdict.fault.broke;
  const std::string& message = verdict.outcome.message;
  switch (verdict.fault.kind) {
    case Kind::kWrongValue:
      if (broke == "length") return "index-range";
      // Known-findings files hold this failure without an origin.
      if (broke == Name(Rule::kZeroSign)) return "";
      // Which other law an answer breaks depends on the values that happen to be there.
      return IsRule(broke) || broke == "index-range" || broke == "expected" ||
                     broke == kWrongGradient
                 ? broke
                 : "";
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

// Below the classes of size, the length of a row still tells a loop over vectors from a plain one.
// If `model` needs no trait, its size is all that tells it from other faults, so that counts for
// more. Shrinking gives no sure length where there is geometry.
std::string SizeName(const Cause& cause, const Cause& model) {
  const bool geometry =
      model.Core().HasAny(kGeometry | Traits{Trait::kIndexForm, Trait::kBatchDims});
  if (SizeClass(cause.size) > 0 || geometry || cause.kind() != Kind::kWrongValue)
    return Cat(kNamedSizes.at(SizeClass(cause.size)).name,
               SizeClass(cause.k) > 0 ? "/large-k" : "");
  constexpr int64_t kLeastSmall = 12;
  return Cat(cause.rows > 1 && model.Core().empty() ? "/rows" : "",
             cause.size / std::max<int64_t>(cause.rows, 1) >= kLeastSmall ? "/small" : "");
}

// Hundreds of values that must all differ cannot all be small, and are still as plain as can be.
bool OnlyRanks(const Case& c) {
  const auto most = static_cast<double>(SizeOf(c));
  for (const size_t operand : OperandsIn(c, Role::kData)) {
    for (const Scalar value : c.inputs[operand]) {
      const double number = std::abs(value.ToDouble());
      if (TraitsOf(value).Has(Trait::kDigits) && (number > most || number != std::trunc(number)))
        return false;
    }
  }
  return true;
}

}  // namespace

bool IsRule(std::string_view name) { return std::ranges::count(NamesOf(Rule{}), name) > 0; }

Symptom Symptom::Of(const Verdict& verdict) {
  Symptom symptom{.kind = verdict.fault.kind, .offset = verdict.fault.offset};
  // The origin becomes part of a file's name.
  std::ranges::transform(OriginOf(verdict).substr(0, symptom.origin.size() - 1),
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

std::string Symptom::Way() const {
  const std::string way = origin.data();
  return IsRule(way) || way == "shape" ? "" : way;
}

int SizeClass(int64_t size) {
  const auto* const above = std::ranges::upper_bound(kNamedSizes, size, {}, &NamedSize::least);
  return static_cast<int>(above - kNamedSizes.begin()) - 1;
}

int64_t LeastOfClass(int64_t size) { return kNamedSizes.at(SizeClass(size)).least; }

Cause Cause::Of(const Case& c, const Judge& judge, Symptom symptom) {
  return Of(c, TraitsOf(c, judge), symptom);
}

Cause Cause::Of(const Case& c, Traits traits, Symptom symptom) {
  if (traits.Has(Trait::kDigits) && OnlyRanks(c)) traits = traits - Traits{Trait::kDigits};
  const auto [length, rows] = WorkedExtents(c).value_or(Extents{});
  const auto* const k = c.attrs.Find<int64_t>(Attr::kK);
  return {.op = c.op,
          .symptom = symptom,
          .dtype = ValueType(c),
          .traits = traits,
          .size = SizeOf(c),
          .length = length,
          .rows = rows,
          .k = k != nullptr && Info(c.op).attrs.Has(Attr::kK) ? *k : 0};
}

Cause Cause::Of(const Scenario& scenario, const Judge& judge, Symptom symptom) {
  Cause cause = Of(scenario.call, judge, symptom);
  cause.traits.AddIf(!scenario.before.empty(), Trait::kEarlierCalls);
  return cause;
}

Traits Cause::Needs() const {
  using enum Trait;
  Traits needs = traits - given - JudgeOf(op).IncidentalTraits(op);
  needs.AddIf(traits.Has(kTie) && symptom.origin.data() == Name(Rule::kTieOrder), kTie);
  // Shrinking ends at equal values, whose tie says nothing about a failure of another kind.
  if (kind() == Kind::kWrongShape) needs = needs - Traits{kTie};
  // Lost digits show at either end of a type, too.
  if (needs.Has(kDigits)) needs = needs - Traits{kNegative, kExtreme};
  if (needs.Has(kExtreme)) needs = needs - Traits{kNegative};
  // A tensor without axes is the smallest, whether or not the fault needs that.
  if (needs != Traits{kNoAxes}) needs = needs - Traits{kNoAxes};
  // A smallest strided case may have rank 1 or 2, and one with several axes is a matrix anyway.
  return needs.HasAny({kStrided, kSeveralAxes, kManyAxes, kSmallerIndices, kEmpty})
             ? needs - Traits{kMatrix}
             : needs;
}

Traits Cause::Core() const { return Needs() - kRank; }

std::string Cause::Key() const {
  const std::string way = symptom.Way();
  return Cat(op, "/", kind(), "/", dtype, Needs().empty() ? "" : "/", Join(Needs(), "+"),
             SizeName(*this, *this), way.empty() ? "" : "/", way);
}

bool Cause::ReducesTo(const Cause& plain) const {
  using enum Trait;
  if (op != plain.op || SizeName(*this, plain) != SizeName(plain, plain) ||
      !traits.HasAll(plain.Needs()))
    return false;
  // A fault that needs nothing has nothing in common with another.
  const Traits core = plain.Core();
  Traits left_over = core.empty() ? kRank : kRank | kGeometry | Traits{kTie, kSeveralAxes};
  // A kernel that ignores a stride reads the wrong element, or for a stride of 0 one past the end.
  const bool strays = core == Traits{kStrided} && plain.kind() == Kind::kWrongValue &&
                      kind() == Kind::kMemory && symptom.Way().empty();
  if (strays) return (left_over | Traits{kPageEnd, kIndexType}).HasAll(Needs() - core);
  left_over.AddIf(SizeClass(plain.size) > 0, kManyAxes);  // The size may be spread over them.
  if (!left_over.HasAll(Needs() - plain.Needs())) return false;
  const auto of_address = [&](Kind kind) {
    return !core.empty() && !core.HasAny(kValueTraits) &&
           (kind == Kind::kWrongValue || kind == Kind::kWrongShape || kind == Kind::kRejected);
  };
  return (of_address(kind()) && of_address(plain.kind())) ||
         (kind() == plain.kind() && symptom.Way() == plain.symptom.Way());
}

Traits GivenTraits(const Case& c, const Domain& domain) {
  Case free = c;
  free.attrs.ForEach([&](Attr name, auto& value, const auto& usual) {
    const AttrLimit* const limit = domain.Find(name);
    const auto own = std::exchange(value, usual);
    if (limit == nullptr || limit->Allows(free.attrs)) value = own;
  });
  Traits given = JudgeOf(c.op).AttrTraits(c) - JudgeOf(c.op).AttrTraits(free);
  given.AddIf(domain.rank.declared() && domain.rank.least() > 1, Trait::kMatrix);
  given.AddIf(domain.rank.declared() && domain.rank.least() >= kLeastManyAxes, Trait::kManyAxes);
  given.AddIf(
      !domain.index_types.Has(DType::kI64) || free.attrs.index_dtype() != c.attrs.index_dtype(),
      Trait::kIndexType);
  return given;
}

}  // namespace tiebreak
