#include "fuzz/triage/cause.h"

#include <algorithm>
#include <array>

#include "reference/judge/families.h"
#include "targets/domain/domain.h"

namespace tiebreak {
namespace {

Dims ExtentsOf(const Case& c, const Judge& judge) {
  Dims extents;
  if (HasIndices(c.op) && !Info(c.op).attrs.Has(Attr::kWindow)) {
    if (const std::optional<Extents> worked = WorkedExtents(c)) extents = {worked->length};
  }
  // Nearly any case has some other axis of 1, so that counts only where there is nothing else.
  const auto add = [&](int64_t extent) {
    if (extent > 1 && !extents.Has(extent) && extents.size() < Dims::kCapacity)
      extents.push_back(extent);
  };
  if (const std::optional<Tensors>& answer = judge.strict_answer();
      answer && answer->front().size() > 0) {
    add(SizeOf(c) / answer->front().size());
    add(answer->front().size());
  }
  add(SizeOf(c));
  for (const int64_t extent : DataShape(c)) add(extent);
  for (const Tensor& input : c.inputs) {
    add(input.size());
    for (const int64_t extent : input.shape()) add(extent);
  }
  return extents.empty() ? Dims{1} : extents;
}

}  // namespace

Cause Cause::Of(const Case& c, const Judge& judge, Symptom symptom) {
  return Of(c, judge, TraitsOf(c, judge), symptom);
}

Cause Cause::Of(const Case& c, const Judge& judge, Traits traits, Symptom symptom) {
  Traits incidental = JudgeOf(c.op).IncidentalTraits(c.op);
  if (symptom.Broke(Rule::kTieOrder)) incidental = incidental - Traits{Trait::kTie};
  // Shrinking ends at equal values, whose tie says nothing about a wrong shape.
  incidental.AddIf(symptom.kind == Kind::kWrongShape, Trait::kTie);
  return {c.op, symptom, ValueType(c), traits - incidental, SizeOf(c), ExtentsOf(c, judge)};
}

Cause Cause::Of(const Scenario& scenario, const Profile& profile, Symptom symptom) {
  Cause cause = Of(scenario.call, Judge(scenario.call, profile), symptom);
  cause.traits.AddIf(!scenario.before.empty(), Trait::kEarlierCalls);
  return cause;
}

int Cause::SizeClass() const {
  return size < 200 ? 0 : size < 12'000 ? 1 : size < 3'000'000 ? 2 : 3;
}

// A smallest strided case may have rank 1 or 2, and a smallest one with several axes is a matrix
// anyway. Lost digits show at either end of a type, too.
Traits Cause::Needs() const {
  using enum Trait;
  Traits needs = traits;
  if (needs.Has(kDigits)) needs = needs - Traits{kNegative, kExtreme};
  return needs.HasAny({kStrided, kSeveralAxes, kSmallerIndices, kEmpty}) ? needs - Traits{kMatrix}
                                                                         : needs;
}

bool Cause::FailsAtLengthOf(const Cause& other) const {
  return std::ranges::any_of(other.extents, [&](int64_t extent) {
    // The kernel may go by bytes.
    const int64_t bytes = std::min(extent, INT64_MAX / 32) * SizeOf(other.dtype);
    return lengths.Has(std::min(extent, INT64_MAX / 4)) ||
           lengths.Has((bytes + SizeOf(dtype) - 1) / SizeOf(dtype));
  });
}

bool Cause::Covers(const Cause& other) const {
  // A threshold in bytes is up to 8 times as many elements in another type.
  return op == other.op && other.size >= size / 8 && FailsAtLengthOf(other) &&
         other.traits.HasAll(Needs() - Traits{Trait::kEarlierCalls});
}

std::string Cause::Signature() const {
  static constexpr std::array kSizeNames{"", "/medium", "/large", "/huge"};
  return Cat(op, "/", kind(), "/", dtype, Needs().empty() ? "" : "/", Join(Needs(), "+"),
             kSizeNames[static_cast<size_t>(SizeClass())]);
}

}  // namespace tiebreak
