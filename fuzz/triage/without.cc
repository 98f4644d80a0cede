#include "fuzz/triage/without.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "fuzz/generate/families.h"
#include "fuzz/shrink/elements.h"
#include "reference/judge/families.h"

namespace tiebreak {
namespace {

Case WithData(Case c, const std::function<Scalar(Scalar)>& map) {
  for (const size_t i : OperandsIn(c, Role::kData))
    c.inputs[i] = Mapped(c.inputs[i], c.inputs[i].dtype(), map);
  return c;
}

// The number with only as many leading bits as bf16 keeps.
Scalar Rounded(Scalar value) {
  constexpr int kKept = 8;
  const bool negative = IsSigned(value.dtype) && value.ToDouble() < 0;
  const int64_t digits = IsFloat(value.dtype) ? FractionBits(value.dtype) + 1
                         : negative ? std::bit_width(~static_cast<uint64_t>(value.ToInt()))
                                    : std::bit_width(value.bits);
  const int64_t lost = std::max<int64_t>(digits - kKept, 0);
  return {value.dtype, value.bits >> lost << lost};
}

Scalar Without(Scalar value, Trait trait) {
  using enum Trait;
  const DType dtype = value.dtype;
  const Traits own = TraitsOf(value);
  if (trait == kNegative && value.ToDouble() < 0) {
    return IsFloat(dtype) ? Scalar{dtype, value.Magnitude()}
                          : Scalar::FromInt(dtype, ~value.ToInt());
  }
  // Lost digits show at either end of a type, too.
  if (!own.Has(trait) && !(trait == kDigits && own.HasAny({kDenormal, kExtreme}))) return value;
  if (trait == kNaNBits) return Scalar::QuietNaN(dtype);
  if (own.Has(kExtreme)) return Scalar::FromInt(dtype, value.ToDouble() < 0 ? -100 : 100);
  return own.Has(kDigits) ? Rounded(value) : Scalar{dtype, 0};
}

std::optional<Case> WithDefaultAttr(const Case& c, Trait trait) {
  Case plain = c;
  std::optional<Case> found;
  plain.attrs.ForEach([&](Attr, auto& value, const auto& usual) {
    const auto own = std::exchange(value, usual);
    if (!JudgeOf(c.op).AttrTraits(plain).Has(trait) && !Judge(plain, StrictProfile()).malformed())
      found = plain;
    value = own;
  });
  return found;
}

}  // namespace

std::optional<Case> Without(Case c, Trait trait) {
  using enum Trait;
  if (trait != kTie && kValueTraits.Has(trait))
    return WithData(c, [&](Scalar value) { return Without(value, trait); });
  if (trait == kNegativeIndex) return WithIndicesWrapped(c, GeneratorOf(c.op));
  if (JudgeOf(c.op).AttrTraits(c).Has(trait)) return WithDefaultAttr(c, trait);
  if (!Traits{kStrided, kMisaligned, kPageEnd}.Has(trait))
    return GeneratorOf(c.op).Without(c, trait);
  for (Tensor& input : c.inputs) {
    const Placement placement = trait == kStrided ? input.placement() : Placement{};
    if (trait == kStrided && input.strides() != RowMajorStrides(input.shape()))
      input = input.RowMajorCopy();
    input.set_placement(placement);
  }
  return c;
}

Case WithOneQuietNaN(Case c) {
  std::optional<Scalar> first;
  return WithData(std::move(c), [&](Scalar value) {
    if (!value.IsNaN()) return value;
    if (!first) first = Scalar{value.dtype, value.bits | Scalar::QuietNaN(value.dtype).bits};
    return *first;
  });
}

}  // namespace tiebreak
