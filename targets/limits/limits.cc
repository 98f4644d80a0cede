#include "targets/limits/limits.h"

#include <algorithm>
#include <utility>

namespace tiebreak {
namespace {

// As the call spells them, if it has such an attribute.
std::optional<Dims> NamedAxes(const Case& c) {
  const AttrNames& attrs = Info(c.op).attrs;
  if (Has(attrs, "axis")) return Dims{*c.attrs.Find<int64_t>("axis")};
  if (Has(attrs, "axes")) return c.attrs.axes().value_or(Dims::Iota(c.x().rank()));
  return std::nullopt;
}

int64_t OtherSpelling(int64_t axis, int rank) { return axis < 0 ? axis + rank : axis - rank; }

bool HasTarget(const Case& c) {
  return Info(c.op).operands.back().marks_axes && c.inputs.size() > 1;
}

bool AxisAllowed(const Numbers& allowed, const Case& c, const Dims& worked) {
  const int rank = DataShape(c).size();
  const auto declared = [&](int64_t axis) { return allowed.Has(axis) || allowed.Has(axis - rank); };
  if (!HasTarget(c)) return worked.size() == 1 && declared(worked[0]);
  return std::ranges::any_of(worked, [&](int64_t axis) {
    return declared(axis) && c.inputs.back().shape() == c.x().shape().With(axis, 1);
  });
}

std::optional<std::string> OutsideShape(const Limits& limits, const Case& c) {
  const Dims& shape = DataShape(c);
  if (!limits.rank.Has(shape.size())) return Cat("rank ", shape.size());
  if (!limits.axis.declared() && !limits.LimitsExtents()) return std::nullopt;
  const std::optional<Dims> worked = WorkedAxes(c);
  if (!worked) return "an axis that is not there";
  if (limits.axis.declared() && !AxisAllowed(limits.axis, c, *worked))
    return Cat("working along ", *worked);
  const auto [length, rows] = ExtentsOver(shape, *worked);
  // Once either is declared, an extent of 0 has to be declared too.
  const auto allowed = [&](const Numbers& numbers, int64_t count) {
    return numbers.Has(count) && (count > 0 || numbers.declared() || !limits.LimitsExtents());
  };
  if (!allowed(limits.length, length)) return Cat("length ", length);
  if (!allowed(limits.rows, rows)) return Cat(rows, " rows");
  return std::nullopt;
}

std::optional<std::string> OutsideOperands(const Limits& limits, const Case& c) {
  const std::vector<Operand>& operands = Info(c.op).operands;
  for (size_t i = 0; i < std::min(operands.size(), c.inputs.size()); ++i) {
    const Tensor& input = c.inputs[i];
    if (!Allows(limits.layout, input)) return Cat("strides ", input.strides());
    if (limits.aligned && input.placement() != Placement{}) return "a misaligned operand";
    if (operands[i].role != Role::kData || !limits.ruled_out.HasAny(kDataKinds)) continue;
    const ValueKinds found = KindsOf(input) & limits.ruled_out;
    if (!found.empty()) return Cat(Join(found), " values");
  }
  return std::nullopt;
}

}  // namespace

ValueKinds KindsOf(Scalar value) {
  using enum ValueKind;
  if (value.IsNaN()) return {kNaN};
  const bool minus = (IsFloat(value.dtype) || IsSigned(value.dtype)) && value.HasSignBit();
  ValueKinds kinds;
  kinds.AddIf(value.IsInfinite(), kInfinite);
  kinds.AddIf(value.IsDenormal(), kDenormal);
  kinds.AddIf(minus, value.IsZero() ? kNegativeZero : kNegative);
  return kinds;
}

ValueKinds KindsOf(const Tensor& tensor) {
  ValueKinds kinds;
  uint64_t previous = 0;  // Large cases are mostly runs of one value.
  for (const Scalar value : tensor) {
    if (value.bits != std::exchange(previous, value.bits)) kinds = kinds | KindsOf(value);
  }
  return kinds;
}

bool AttrLimit::Allows(const Attrs& attrs) const {
  if (numbers.declared()) return numbers.Has(*attrs.Find<int64_t>(name));
  for (int64_t choice = 0; choice < size(); ++choice) {
    Attrs changed = attrs;
    Apply(choice, changed);
    if (changed == attrs) return true;
  }
  return false;
}

void AttrLimit::Apply(int64_t choice, Attrs& attrs) const {
  if (numbers.declared()) {
    *attrs.Find<int64_t>(name) = numbers.Nth(choice + 1);
    return;
  }
  attrs.ForEach([&]<class Value>(std::string_view each, Value& value, const Value&) {
    if (each == name) value = *choices[choice].Find<Value>(name);
  });
}

const AttrLimit* Limits::Find(std::string_view attr) const {
  const auto found = std::ranges::find(attrs, attr, &AttrLimit::name);
  return found == attrs.end() ? nullptr : &*found;
}

std::optional<Dims> WorkedAxes(const Case& c) {
  const int rank = DataShape(c).size();
  Dims worked;
  if (const std::optional<Dims> named = NamedAxes(c)) {
    for (const int64_t axis : *named) {
      if (axis < -rank || axis >= rank) return std::nullopt;
      worked.push_back(axis < 0 ? axis + rank : axis);
    }
  } else if (HasTarget(c)) {
    const Dims& target = c.inputs.back().shape();
    for (int axis = 0; axis < rank; ++axis) {
      if (axis >= target.size() || target[axis] == 1) worked.push_back(axis);
    }
  } else if (rank > 0) {
    worked.push_back(rank - 1);
  }
  return worked;
}

Extents ExtentsOver(const Dims& shape, const Dims& axes) {
  Extents extents;
  for (int axis = 0; axis < shape.size(); ++axis) {
    int64_t& count = axes.Has(axis) ? extents.length : extents.rows;
    if (__builtin_mul_overflow(count, shape[axis], &count)) count = INT64_MAX;
  }
  return extents;
}

std::optional<Extents> WorkedExtents(const Case& c) {
  const std::optional<Dims> worked = WorkedAxes(c);
  return worked ? std::optional(ExtentsOver(DataShape(c), *worked)) : std::nullopt;
}

std::optional<std::string> Outside(const Limits& limits, const Case& c) {
  if (!limits.declared()) return std::nullopt;
  if (std::optional<std::string> what = OutsideShape(limits, c)) return what;
  for (const AttrLimit& limit : limits.attrs) {
    if (!limit.Allows(c.attrs)) return Cat("this ", limit.name);
  }
  return OutsideOperands(limits, c);
}

bool Reaches(const Case& c, const Boundary& boundary) {
  if (boundary.shape) return DataShape(c) == *boundary.shape;
  const std::optional<Extents> extents = WorkedExtents(c);
  return extents && extents->length == boundary.length && extents->rows == boundary.rows;
}

Numbers AllowedExtents(const Limits& limits, const Case& c, int64_t axis) {
  const Dims& shape = DataShape(c);
  if (!limits.LimitsExtents() || axis < 0 || axis >= shape.size()) return {};
  const Dims worked = WorkedAxes(c).value_or(Dims{});
  const auto [length, rows] = ExtentsOver(shape.With(axis, 1), worked);
  return worked.Has(axis) ? limits.length.Over(length) : limits.rows.Over(rows);
}

Case AsDeclared(const Limits& limits, Case c) {
  const std::optional<Dims> named = limits.axis.declared() ? NamedAxes(c) : std::nullopt;
  if (!named || named->size() != 1) return c;
  int64_t axis = (*named)[0];
  if (!limits.axis.Has(axis)) axis = OtherSpelling(axis, c.x().rank());
  if (Has(Info(c.op).attrs, "axis")) {
    *c.attrs.Find<int64_t>("axis") = axis;
  } else {
    *c.attrs.Find<std::optional<Dims>>("axes") = Dims{axis};
  }
  return c;
}

}  // namespace tiebreak
