// Plainer data and indices.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "fuzz/shrink/elements.h"
#include "fuzz/shrink/layout.h"
#include "fuzz/shrink/rows.h"
#include "reference/semantics/order.h"

namespace tiebreak {
namespace {

constexpr size_t kMostValuesTriedSingly = 12;
constexpr int64_t kMostElementsRedrawn = 64;
constexpr int kDraws = 8;

std::vector<Scalar> SimplerValues(Scalar value) {
  const DType dtype = value.dtype;
  std::vector<Scalar> simpler;
  for (const int64_t number : {0, 1, 2, 3, -1, -2})
    simpler.push_back(Scalar::FromInt(dtype, number));
  if (value.IsNaN()) simpler.push_back(Scalar::QuietNaN(dtype));
  const double number = value.ToDouble();
  if (value.IsInfinite()) simpler.push_back(Scalar::FromDouble(dtype, std::copysign(200, number)));
  if (IsFloat(dtype) && std::isfinite(number)) {
    for (const double rounder : {std::abs(number), std::trunc(number / 1024),
                                 std::trunc(number / 2), std::trunc(number)}) {
      simpler.push_back(Scalar::FromDouble(dtype, rounder));
    }
  } else if (IsInteger(dtype)) {
    simpler.push_back(Scalar::FromInt(dtype, value.ToInt() / 2));
    if (!IsSigned(dtype)) simpler.push_back({dtype, std::bit_floor(value.bits)});
  }
  return simpler;
}

// What a special value may be failing as: a negative number, or a large one.
Traits PlainerTraits(Scalar value) {
  const Traits own = TraitsOf(value);
  Traits plainer;
  plainer.AddIf(own.HasAny({Trait::kDenormal, Trait::kExtreme}) && value.ToDouble() < 0,
                Trait::kNegative);
  plainer.AddIf(own.Has(Trait::kExtreme) && IsInteger(value.dtype), Trait::kDigits);
  return plainer;
}

// Replaces each distinct value by its image, if that is a step forward.
bool TrySubstitution(Shrinker& shrinker, const std::vector<Scalar>& from,
                     const std::optional<std::vector<Scalar>>& to, Traits may_gain = {}) {
  if (!to || *to == from) return false;
  const auto total = [](std::vector<Scalar> values) {
    std::ranges::sort(values, {}, &Scalar::bits);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    double sum = 0;
    for (const Scalar value : values) sum += 1 + Complexity(value);
    return sum;
  };
  return total(*to) < total(from) &&
         shrinker.Try(Substituted(shrinker.best(), from, *to), may_gain);
}

// All but the `kept` likeliest winners become one value, and then all become small numbers.
std::optional<std::vector<Scalar>> Collapsed(std::vector<Scalar> values, Direction direction,
                                             size_t kept, bool keep_kinds) {
  const auto numbers = std::span(values.begin(), std::ranges::find_if(values, &Scalar::IsNaN));
  if (numbers.size() > kept) {
    const auto losers =
        direction == Direction::kMax ? numbers.first(numbers.size() - kept) : numbers.subspan(kept);
    std::ranges::fill(losers,
                      Scalar(direction == Direction::kMax ? losers.back() : losers.front()));
  }
  const DType dtype = values.front().dtype;
  return keep_kinds && kept < values.size() ? values : Ranked(values, dtype, keep_kinds);
}

// Whole numbers in the same order, and with the same signs.
std::optional<std::vector<Scalar>> SignedRanks(const std::vector<Scalar>& values) {
  const DType dtype = values.front().dtype;
  auto ranked = Ranked(values, dtype, false);
  if (!ranked || !IsFloat(dtype)) return std::nullopt;
  const auto negatives = static_cast<double>(
      std::ranges::count_if(values, [](Scalar value) { return value.ToDouble() < 0; }));
  const bool has_zero = std::ranges::any_of(values, &Scalar::IsZero);
  for (Scalar& rank : *ranked) {
    const double number = rank.ToDouble() - negatives;
    if (!rank.IsNaN())
      rank = Scalar::FromDouble(dtype, number + (number >= 0 && !has_zero ? 1 : 0));
  }
  return ranked;
}

// The same order among the greatest small numbers, which differ only in their low bits.
std::optional<std::vector<Scalar>> CloseRanks(const std::vector<Scalar>& values) {
  const DType dtype = values.front().dtype;
  auto ranked = Ranked(values, dtype, false);
  if (!ranked || !IsFloat(dtype) || values.size() > 16 || values.back().IsNaN())
    return std::nullopt;
  for (Scalar& rank : *ranked) rank = Scalar::FromDouble(dtype, 240 + rank.ToDouble());
  return ranked;
}

// NaN as a number that wins in its place.
std::optional<std::vector<Scalar>> WithoutNaN(std::vector<Scalar> values, Direction direction) {
  const DType dtype = values.front().dtype;
  auto ranked = Ranked(values, dtype, false);
  if (!ranked || !values.back().IsNaN()) return std::nullopt;
  const bool max = direction == Direction::kMax;
  for (Scalar& value : *ranked) {
    const double number = !value.IsNaN() ? value.ToDouble() + (max ? 0 : 1)
                          : max          ? static_cast<double>(values.size())
                                         : 0;
    value = Scalar::FromDouble(dtype, number);
  }
  return ranked;
}

void ShrinkAllAtOnce(Shrinker& shrinker) {
  const Direction direction = shrinker.family().PreferenceOf(shrinker.best()).direction;
  std::optional<std::vector<Scalar>> values = DistinctValues(shrinker.best());
  const auto attempt = [&](const auto& images, Traits may_gain = {}) {
    if (values && !values->empty() &&
        TrySubstitution(shrinker, *values, images(*values), may_gain)) {
      values = DistinctValues(shrinker.best());
    }
  };
  attempt([&](const auto& from) { return WithoutNaN(from, direction); });
  for (const bool keep_kinds : {false, true}) {
    for (const size_t kept : {size_t{0}, size_t{1}, size_t{2}, SIZE_MAX}) {
      attempt([&](const auto& from) { return Collapsed(from, direction, kept, keep_kinds); });
    }
  }
  if (values && !values->empty() && values->front().ToDouble() < 0)
    attempt(SignedRanks, {Trait::kNegative});
  attempt(CloseRanks);
  // Hundreds of values that must all differ cannot all be small.
  if (values && values->size() > 256)
    attempt([](const auto& from) { return Ranked(from, from.front().dtype, false); },
            {Trait::kDigits});
  if (shrinker.large()) return;
  for (size_t i = 0; values && values->size() <= kMostValuesTriedSingly && i < values->size();
       ++i) {
    for (const Scalar simpler : SimplerValues((*values)[i])) {
      std::vector<Scalar> images = *values;
      if (Complexity(simpler) >= Complexity(std::exchange(images[i], simpler))) continue;
      if (!TrySubstitution(shrinker, *values, images, PlainerTraits((*values)[i]))) continue;
      values = DistinctValues(shrinker.best());
      break;
    }
  }
}

// Some odd values can only go if several elements change at once, so small numbers are drawn anew.
void Redraw(Shrinker& shrinker) {
  const Case c = shrinker.best();
  const std::vector<size_t> operands = OperandsIn(c, Role::kData);
  const auto odd = [&](size_t i) {
    for (const Scalar value : c.inputs[i]) {
      if (!TraitsOf(value).empty()) return true;
    }
    return false;
  };
  if (std::ranges::none_of(operands, odd)) return;
  for (int draw = 0; draw < kDraws; ++draw) {
    if (shrinker.Try(Redrawn(c, 0, 4, draw))) return;
  }
}

// Equal values are the plainest, whether or not the fault needs a tie. So each element is offered
// its rank as a value, in an order that leaves every winner where it was.
void BreakTies(Shrinker& shrinker) {
  Case c = shrinker.best();
  const Tensor ranks = c.x().RowMajorCopy();
  const DType dtype = ranks.dtype();
  const auto exact = [&](int64_t n) {
    return Scalar::FromInt(dtype, n).ToDouble() == static_cast<double>(n);
  };
  if (!exact(ranks.size()) || !exact(ranks.size() - 1)) return;
  std::vector<int64_t> places(static_cast<size_t>(ranks.size()));
  std::iota(places.begin(), places.end(), 0);
  const auto [direction, tie] = shrinker.family().PreferenceOf(c);
  if (tie == Tie::kLast) std::ranges::reverse(places);
  const Order order{direction};
  std::ranges::stable_sort(
      places, [&](int64_t a, int64_t b) { return order.Beats(ranks.Flat(a), ranks.Flat(b)); });
  if (order.direction == Direction::kMax) std::ranges::reverse(places);
  for (int64_t rank = 0; rank < ranks.size(); ++rank) {
    ranks.SetFlat(places[rank], Scalar::FromInt(dtype, rank));
  }
  c.inputs[0] = InLayoutOf(c.x(), ranks);
  // Padding may tie all the same.
  if (!TraitsOf(c, Judge(c, StrictProfile())).Has(Trait::kTie)) shrinker.Try(c, {Trait::kDigits});
}

// The same, for a fault that shows only if the winners move.
void RedrawUnequal(Shrinker& shrinker) {
  for (int draw = 0; draw < kDraws && shrinker.traits().Has(Trait::kTie); ++draw) {
    const Case c = Redrawn(shrinker.best(), 0, 100, draw);
    if (!TraitsOf(c, Judge(c, StrictProfile())).Has(Trait::kTie)) shrinker.Try(c);
  }
}

}  // namespace

Case WithIndicesWrapped(Case c, const FamilyShrinker& family) {
  const Structure structure = family.StructureOf(c);
  if (!structure.addressing) return c;
  const auto& [operand, axes, tuples, ignored] = *structure.addressing;
  const Tensor indices = c.inputs[operand].RowMajorCopy();
  Dims extents;
  for (const int64_t axis : axes) extents.push_back(structure.shape[axis]);
  for (int64_t i = 0; i < indices.size(); ++i) {
    const int64_t index = indices.Flat(i).ToInt();
    const int64_t extent = tuples ? extents[i % extents.size()] : ElementCount(extents);
    if (index < 0 && index >= -extent && index != ignored)
      indices.SetFlat(i, Scalar::FromInt(indices.dtype(), index + extent));
  }
  c.inputs[operand] = InLayoutOf(c.inputs[operand], indices);
  return c;
}

void ShrinkValues(Shrinker& shrinker) {
  const Case c = shrinker.best();
  const std::vector<size_t> operands = OperandsIn(c, Role::kData);
  if (!shrinker.malformed()) {
    KeepLeaders(shrinker);
    shrinker.family().ShrinkValues(shrinker);
  }
  ShrinkAllAtOnce(shrinker);
  for (const size_t operand : operands) {
    const Tensor input = shrinker.best().inputs[operand];
    if (input.size() == 0) continue;
    const Scalar common = CommonValue(input);
    const std::optional<ValueRange>& range = shrinker.domain().value_range;
    const Scalar zero{input.dtype(), 0};
    FillByHalves(shrinker, operand,
                 input.size() > 64 && Complexity(common) < 4 ? common
                 : range                                     ? range->Nearest(zero)
                                                             : zero);
    SimplifyEach(shrinker, operand, SimplerValues);
  }
  if (c.ElementTotal() <= kMostElementsRedrawn) Redraw(shrinker);
  if (shrinker.traits().Has(Trait::kTie) && !shrinker.large()) BreakTies(shrinker);
  if (c.ElementTotal() <= kMostElementsRedrawn) RedrawUnequal(shrinker);
}

void ShrinkIndices(Shrinker& shrinker) {
  if (!shrinker.malformed()) shrinker.family().ShrinkIndices(shrinker);
  if (shrinker.traits().Has(Trait::kNegativeIndex))
    shrinker.Try(WithIndicesWrapped(shrinker.best(), shrinker.family()));
  for (const size_t operand : OperandsIn(shrinker.best(), Role::kIndex)) {
    const auto attempt = [&](DType dtype, int64_t (*map)(int64_t)) {
      const Tensor& old = shrinker.best().inputs[operand];
      const Tensor mapped = Mapped(
          old, dtype, [&](Scalar index) { return Scalar::FromInt(dtype, map(index.ToInt())); });
      return !Identical(mapped, old) &&
             shrinker.TryEdit([&](Case& c) { c.inputs[operand] = mapped; });
    };
    const auto dtype = [&] { return shrinker.best().inputs[operand].dtype(); };
    if (!IsInteger(dtype())) continue;
    for (const DType plainer : {DType::kI64, DType::kI32}) {
      if (dtype() != DType::kI64) attempt(plainer, [](int64_t index) { return index; });
    }
    attempt(dtype(), [](int64_t index) { return index < 0 ? ~index : index; });
    FillByHalves(shrinker, operand, {dtype(), 0});
    SimplifyEach(shrinker, operand, [](Scalar index) {
      const int64_t number = index.ToInt();
      std::vector<Scalar> simpler;
      for (const int64_t other : std::array<int64_t, 4>{0, 1, -1, number / 2})
        simpler.push_back(Scalar::FromInt(index.dtype, other));
      if (number > 0 && number < 256) simpler.push_back(Scalar::FromInt(index.dtype, number - 1));
      return simpler;
    });
  }
}

}  // namespace tiebreak
