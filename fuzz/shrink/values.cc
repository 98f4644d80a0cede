// Plainer data and indices.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "fuzz/generate/common/draw.h"
#include "fuzz/shrink/elements.h"
#include "fuzz/shrink/layout.h"
#include "reference/semantics/order.h"

namespace tiebreak {
namespace {

constexpr size_t kMostValuesTriedSingly = 12;
constexpr int64_t kMostElementsRedrawn = 64;

std::vector<Scalar> SimplerValues(Scalar value) {
  const DType dtype = value.dtype;
  std::vector<Scalar> simpler;
  for (const int64_t number : {0, 1, 2, 3, -1, -2})
    simpler.push_back(Scalar::FromInt(dtype, number));
  if (value.IsNaN()) simpler.push_back(Scalar::QuietNaN(dtype));
  const double number = value.ToDouble();
  if (IsFloat(dtype) && std::isfinite(number)) {
    for (const double rounder : {std::abs(number), std::trunc(number / 1024),
                                 std::trunc(number / 2), std::trunc(number)}) {
      simpler.push_back(Scalar::FromDouble(dtype, rounder));
    }
  } else if (IsInteger(dtype)) {
    simpler.push_back(Scalar::FromInt(dtype, value.ToInt() / 2));
  }
  return simpler;
}

// Replaces each distinct value by its image, if that is a step forward.
bool TrySubstitution(Shrinker& shrinker, const std::vector<Scalar>& from,
                     const std::optional<std::vector<Scalar>>& to) {
  if (!to || *to == from) return false;
  const auto total = [](std::vector<Scalar> values) {
    std::ranges::sort(values, {}, &Scalar::bits);
    values.erase(std::ranges::unique(values).begin(), values.end());
    double sum = 0;
    for (const Scalar value : values) sum += 1 + Complexity(value);
    return sum;
  };
  return total(*to) < total(from) && shrinker.Try(Substituted(shrinker.best(), from, *to));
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
  const Direction direction = DirectionOf(shrinker.best().op);
  std::optional<std::vector<Scalar>> values = DistinctValues(shrinker.best());
  const auto attempt = [&](const auto& images) {
    if (values && !values->empty() && TrySubstitution(shrinker, *values, images(*values))) {
      values = DistinctValues(shrinker.best());
    }
  };
  attempt([&](const auto& from) { return WithoutNaN(from, direction); });
  for (const bool keep_kinds : {false, true}) {
    for (const size_t kept : {size_t{0}, size_t{1}, size_t{2}, SIZE_MAX}) {
      attempt([&](const auto& from) { return Collapsed(from, direction, kept, keep_kinds); });
    }
  }
  if (shrinker.large()) return;
  for (size_t i = 0; values && values->size() <= kMostValuesTriedSingly && i < values->size();
       ++i) {
    for (const Scalar simpler : SimplerValues((*values)[i])) {
      std::vector<Scalar> images = *values;
      if (Complexity(simpler) >= Complexity(std::exchange(images[i], simpler))) continue;
      if (!TrySubstitution(shrinker, *values, images)) continue;
      values = DistinctValues(shrinker.best());
      break;
    }
  }
}

// Where a fault needs many rows, they can usually all be the same one.
void RepeatOneRow(Shrinker& shrinker) {
  const Case c = shrinker.best();
  if (Info(c.op).family != Family::kReduce || c.x().rank() != 2 || c.x().size() == 0) return;
  if (!c.attrs.axes || c.attrs.axes->size() != 1) return;
  const int64_t kept = (*c.attrs.axes)[0] % 2 == 0 ? 1 : 0;
  for (const int64_t row : {c.x().shape()[kept] - 1, int64_t{0}}) {
    const Tensor one = c.x().Slice(Dims{0, 0}.With(kept, row), c.x().shape().With(kept, 1));
    const Tensor repeated(one.dtype(), c.x().shape(), one.strides().With(kept, 0), one.origin());
    if (Identical(repeated, c.x())) return;
    Tensor laid = repeated.CopyWithStrides(c.x().strides());
    laid.set_placement(c.x().placement());
    if (shrinker.TryEdit([&](Case& edited) { edited.inputs = {laid}; })) return;
  }
}

// Some odd values can only go if several elements change at once, so small numbers are drawn anew.
void Redraw(Shrinker& shrinker) {
  constexpr int kDraws = 8;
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
    Case drawn = c;
    for (const size_t i : operands) {
      const Tensor values = c.inputs[i].RowMajorCopy();
      for (int64_t k = 0; k < values.size(); ++k) {
        values.SetFlat(k,
                       Scalar::FromInt(values.dtype(), static_cast<int64_t>(Hash(draw, i, k) % 4)));
      }
      drawn.inputs[i] = InLayoutOf(c.inputs[i], values);
    }
    if (shrinker.Try(drawn)) return;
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
  if (c.attrs.tie == Tie::kLast) std::ranges::reverse(places);
  const Order order{DirectionOf(c.op)};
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

// The smallest x makes updates collide whether or not the fault needs that, so each is offered a
// place of its own.
void SeparateUpdates(Shrinker& shrinker) {
  Case c = shrinker.best();
  const Tensor& old = shrinker.best().inputs[1];
  const bool tuples = c.op == Op::kScatterNd;
  const int64_t axis = tuples ? 0 : (c.attrs.axis + c.x().rank()) % c.x().rank();
  if (tuples && (old.rank() != 2 || old.shape().back() == 0)) return;
  const Tensor indices = Tensor::Zeros(old.dtype(), old.shape());
  for (const Dims& at : Coordinates(old.shape())) {
    if (!tuples || at[1] == 0) indices.Set(at, Scalar::FromInt(old.dtype(), at[axis]));
  }
  const int64_t extent = c.x().shape()[axis];
  const Tensor x =
      Tensor::Uninitialized(c.x().dtype(), c.x().shape().With(axis, old.shape()[axis]));
  for (const Dims& at : Coordinates(x.shape()))
    x.Set(at, c.x().At(at.With(axis, at[axis] % extent)));
  c.inputs[0] = InLayoutOf(c.x(), x);
  c.inputs[1] = InLayoutOf(old, indices);
  if (Identical(c.inputs[1], indices)) shrinker.Try(c);
}

}  // namespace

void ShrinkValues(Shrinker& shrinker) {
  const Case c = shrinker.best();
  const std::vector<size_t> operands = OperandsIn(c, Role::kData);
  if (std::ranges::any_of(operands, [&](size_t i) { return c.inputs[i].dtype() != c.x().dtype(); }))
    return;
  if (c.ElementTotal() > 64) RepeatOneRow(shrinker);
  ShrinkAllAtOnce(shrinker);
  for (const size_t operand : operands) {
    const Tensor input = shrinker.best().inputs[operand];
    if (input.size() == 0) continue;
    const Scalar common = CommonValue(input);
    FillByHalves(shrinker, operand,
                 input.size() > 64 && Complexity(common) < 4 ? common : Scalar{input.dtype(), 0});
    SimplifyEach(shrinker, operand, SimplerValues);
  }
  if (c.ElementTotal() <= kMostElementsRedrawn) Redraw(shrinker);
  if (shrinker.traits().Has(Trait::kTie) && !shrinker.large()) BreakTies(shrinker);
}

void ShrinkIndices(Shrinker& shrinker) {
  if (Info(shrinker.best().op).family == Family::kScatter &&
      shrinker.traits().Has(Trait::kDuplicates) && !shrinker.large() &&
      shrinker.best().x().rank() > 0 && shrinker.best().x().size() > 0) {
    SeparateUpdates(shrinker);
  }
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
    // The extent is not known here, so a negative index is mirrored rather than wrapped.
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
