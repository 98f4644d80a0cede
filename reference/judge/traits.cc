#include "reference/judge/traits.h"

#include <algorithm>
#include <cmath>

#include "reference/semantics/order.h"
#include "reference/semantics/pool.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {
namespace {

bool WinnerIsTied(const Tensor& values, Direction direction) {
  return values.size() > 1 &&
         Winner(values, {direction}, Tie::kFirst) != Winner(values, {direction}, Tie::kLast);
}

bool HasTie(const Case& c) {
  if (c.op == Op::kArgmaxPool) {
    const Windows windows(c.x().shape(), c.attrs);
    for (const Dims& at : Coordinates(windows.output())) {
      if (WinnerIsTied(CellsAt(c, windows, at).values, Direction::kMax)) return true;
    }
  } else if (c.op == Op::kArgmax || c.op == Op::kArgmin) {
    const Subspans spans = Subspans::Over(c.x().shape(), NormalAxes(c.attrs.axes, c.x().rank()));
    for (int64_t subspan = 0; spans.length() > 1 && subspan < spans.count(); ++subspan) {
      if (WinnerIsTied(spans.Of(c.x(), subspan), DirectionOf(c.op))) return true;
    }
  }
  return false;
}

bool Any(const Dims& values, bool (*holds)(int64_t)) { return std::ranges::any_of(values, holds); }

bool HasPadding(const Case& c) {
  if (Info(c.op).family != Family::kPool) return false;
  const Padding padding = Windows(PooledInput(c), c.attrs).padding();
  return Any(padding.before + padding.after, [](int64_t cells) { return cells > 0; });
}

Traits AttrTraits(const Case& c) {
  using enum Trait;
  const Attrs& attrs = c.attrs;
  const int rank = attrs.shape ? attrs.shape->size() : c.x().rank();
  const bool has_axes = Info(c.op).attrs.Has(Attr::kAxes);
  const int axis_count = attrs.axes ? attrs.axes->size() : rank;
  const auto above_one = [](int64_t value) { return value > 1; };
  Traits traits;
  traits.AddIf(rank == 0 || axis_count == 0, kNoAxes);
  traits.AddIf(rank > 1, kMatrix);
  traits.AddIf(attrs.axis < 0 || Any(
                                     attrs.axes.value_or(Dims{}), [](int64_t a) { return a < 0; }),
               kNegativeAxis);
  traits.AddIf(has_axes && axis_count > 1, kSeveralAxes);
  traits.AddIf(attrs.keepdims, kKeepdims);
  traits.AddIf(attrs.tie == Tie::kLast, kLast);
  traits.AddIf(attrs.index != IndexForm::kLocal, kIndexForm);
  traits.AddIf(attrs.index_dtype != DType::kI64, kIndexType);
  traits.AddIf(attrs.batch_dims != 0, kBatchDims);
  traits.AddIf(attrs.reduction == Reduction::kAdd, kAdd);
  traits.AddIf(attrs.reduction == Reduction::kMul, kMul);
  traits.AddIf(attrs.reduction == Reduction::kMax, kMax);
  traits.AddIf(attrs.reduction == Reduction::kMin, kMin);
  traits.AddIf(Any(attrs.stride, above_one), kStride);
  traits.AddIf(Any(attrs.dilation, above_one), kDilation);
  traits.AddIf(attrs.border != Border::kConstant && attrs.border != Border::kIgnore, kBorder);
  return traits;
}

}  // namespace

Traits TraitsOf(Scalar value) {
  using enum Trait;
  const DType dtype = value.dtype;
  if (value.bits == 0 || dtype == DType::kBool) return {};
  if (value.IsNaN())
    return value == Scalar::QuietNaN(dtype) ? Traits{kNaN} : Traits{kNaN, kNaNBits};
  if (value.IsZero()) return {kNegativeZero};
  if (value.IsDenormal()) return {kDenormal};
  if (IsFloat(dtype) ? value.Magnitude() >= InfinityBits(dtype) - 1
                     : value == Scalar::Lowest(dtype) || value == Scalar::Highest(dtype)) {
    return {kExtreme};
  }
  const double number = value.ToDouble();
  Traits traits;
  traits.AddIf(number < 0, kNegative);
  traits.AddIf(std::abs(number) >= 256 || number != static_cast<int>(number), kDigits);
  return traits;
}

Traits SurfaceTraits(const Case& c) {
  Traits traits = AttrTraits(c);
  const std::vector<Operand>& operands = Info(c.op).operands;
  for (size_t i = 0; i < c.inputs.size(); ++i) {
    const Tensor& input = c.inputs[i];
    traits.AddIf(!input.IsRowMajor(), Trait::kStrided);
    traits.AddIf(input.placement().misalign != 0, Trait::kMisaligned);
    traits.AddIf(input.placement().at_page_end, Trait::kPageEnd);
    traits.AddIf(operands[i].role == Role::kIndex && input.dtype() != DType::kI64,
                 Trait::kIndexType);
    if (operands[i].role != Role::kData) continue;
    for (const Scalar value : input) traits = traits | TraitsOf(value);
  }
  return traits;
}

Traits TraitsOf(const Case& c, const Judge& judge) {
  using enum Trait;
  Traits traits = SurfaceTraits(c);
  if (judge.malformed()) return traits | Traits{kMalformed};
  const RuleSet touched = judge.touched();
  traits.AddIf(HasTie(c), kTie);
  traits.AddIf(HasPadding(c), kPadding);
  traits.AddIf(touched.Has(Rule::kDuplicates), kDuplicates);
  traits.AddIf(touched.Has(Rule::kNegativeIndex), kNegativeIndex);
  traits.AddIf(touched.HasAny({Rule::kOutOfRange, Rule::kIndexOverflow}), kOutOfRange);
  traits.AddIf(touched.Has(Rule::kSmallerIndices), kSmallerIndices);
  traits.AddIf(touched.HasAny({Rule::kEmptyAxis, Rule::kEmptyTensor}), kEmpty);
  return traits;
}

}  // namespace tiebreak
