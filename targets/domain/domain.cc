#include "targets/domain/domain.h"

#include <algorithm>
#include <utility>

namespace tiebreak {
namespace {

// As the call spells them, if it has such an attribute.
std::optional<Dims> NamedAxes(const Case& c) {
  const AttrSet attrs = Info(c.op).attrs;
  if (attrs.Has(Attr::kAxis)) return Dims{*c.attrs.Find<int64_t>(Attr::kAxis)};
  if (attrs.Has(Attr::kAxes)) return c.attrs.axes().value_or(Dims::Iota(c.x().rank()));
  return std::nullopt;
}

int64_t OtherSpelling(int64_t axis, int rank) { return axis < 0 ? axis + rank : axis - rank; }

bool HasTarget(const Case& c) {
  return Info(c.op).operands.back().marks_axes && c.inputs.size() > 1;
}

bool AxisAllowed(const Domain& domain, const Case& c, const Dims& worked) {
  const Numbers& allowed = domain.axis;
  const int rank = DataShape(c).size();
  const auto declared = [&](int64_t axis) { return allowed.Has(axis) || allowed.Has(axis - rank); };
  if (!HasTarget(c)) return worked.size() == 1 && declared(worked[0]);
  return std::ranges::any_of(worked, [&](int64_t axis) {
    const Dims whole = c.x().shape().With(axis, 1);
    const Dims& target = c.inputs.back().shape();
    const int kept = domain.index_rank.declared() ? std::min(target.size(), rank) : rank;
    return declared(axis) && target == whole.Sub(0, kept) && ElementCount(whole.From(kept)) == 1;
  });
}

std::optional<std::string> OutsideShape(const Domain& domain, const Case& c) {
  const Dims& shape = DataShape(c);
  if (!domain.rank.Has(shape.size())) return Cat("rank ", shape.size());
  if (domain.index_rank.declared() && !domain.index_rank.Has(c.inputs[*IndexOperand(c.op)].rank()))
    return Cat("indices of rank ", c.inputs[*IndexOperand(c.op)].rank());
  if (!domain.axis.declared() && !domain.LimitsExtents()) return std::nullopt;
  const std::optional<Dims> worked = WorkedAxes(c);
  if (!worked) return "an axis that is not there";
  if (domain.axis.declared() && !AxisAllowed(domain, c, *worked))
    return Cat("working along ", *worked);
  const auto [length, rows] = ExtentsOver(shape, *worked);
  // Once either is declared, an extent of 0 has to be declared too.
  const auto allowed = [&](const Numbers& numbers, int64_t count) {
    return numbers.Has(count) && (count > 0 || numbers.declared() || !domain.LimitsExtents());
  };
  if (!allowed(domain.length, length)) return Cat("length ", length);
  if (!allowed(domain.rows, rows)) return Cat(rows, " rows");
  return std::nullopt;
}

std::optional<std::string> OutsideOperands(const Domain& domain, const Case& c) {
  const std::vector<Operand>& operands = Info(c.op).operands;
  for (size_t i = 0; i < std::min(operands.size(), c.inputs.size()); ++i) {
    const Tensor& input = c.inputs[i];
    if (!Allows(domain.layouts[i], input)) return Cat("strides ", input.strides());
    if (domain.aligned && input.placement() != Placement{}) return "a misaligned operand";
    // Where a rule covers a negative index, the judge finds it.
    if (operands[i].bounded && domain.ruled_out.Has(ValueKind::kNegativeIndex) &&
        KindsOf(input).Has(ValueKind::kNegative))
      return "a negative index";
    if (operands[i].role != Role::kData) continue;
    if (domain.value_range && !domain.value_range->Holds(input)) return "a value out of range";
    if (!domain.ruled_out.HasAny(kDataKinds)) continue;
    const ValueKinds found = KindsOf(input) & domain.ruled_out;
    if (!found.empty()) return Cat(Join(found), " values");
  }
  return std::nullopt;
}

std::optional<std::string> OutsideTypes(const Domain& domain, const Case& c) {
  if (!domain.types.Has(ValueType(c))) return Cat("the type ", ValueType(c));
  const DTypes lacking = kIntegerTypes - domain.index_types;
  const std::vector<Operand>& operands = Info(c.op).operands;
  for (size_t i = 0; i < std::min(operands.size(), c.inputs.size()); ++i) {
    const DType dtype = c.inputs[i].dtype();
    if (operands[i].role == Role::kIndex && lacking.Has(dtype)) return Cat(dtype, " indices");
    const bool usual = domain.usual_type && dtype == UsualType(operands[i], c.x().dtype());
    if (operands[i].typing != Typing::kUsual && !usual && !domain.own_types.Has(dtype))
      return Cat(operands[i].name, " of ", dtype);
  }
  const DType index_dtype = c.attrs.index_dtype();
  if (index_dtype != DType::kI64 && lacking.Has(index_dtype)) return Cat(index_dtype, " indices");
  return std::nullopt;
}

// A call may name the type that its result has anyway, or leave it unsaid.
bool Allows(const AttrLimit& limit, const Case& c) {
  if (limit.name != Attr::kDType || TypedByAttr(c.op)) return limit.Allows(c.attrs);
  return std::ranges::any_of(limit.choices, [&](const Attrs& choice) {
    return choice.Find<ResultDType>(Attr::kDType)->value_or(c.x().dtype()) == ResultType(c);
  });
}

std::optional<std::string> OutsideLimits(const Domain& domain, const Case& c) {
  const Operand& last = Info(c.op).operands.back();
  if (last.presence != Presence::kAlways && domain.all_operands == !HasAllOperands(c))
    return Cat("a call ", HasAllOperands(c) ? "with " : "without ", last.name);
  if (std::optional<std::string> what = OutsideShape(domain, c)) return what;
  for (const AttrLimit& limit : domain.attrs) {
    if (!Allows(limit, c)) return Cat("this ", limit.name);
  }
  return OutsideOperands(domain, c);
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

[[gnu::flatten]] ValueKinds KindsOf(const Tensor& tensor) {
  ValueKinds kinds;
  WithType(tensor.dtype(), [&](auto type) {
    tensor.ForEach(type, [&](int64_t, Scalar value) { kinds = kinds | KindsOf(value); });
  });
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
  attrs.ForEach([&]<class Value>(Attr each, Value& value, const Value&) {
    if (each == name) value = *choices[choice].Find<Value>(name);
  });
}

const AttrLimit* Domain::Find(Attr attr) const {
  const auto found = std::ranges::find(attrs, attr, &AttrLimit::name);
  return found == attrs.end() ? nullptr : &*found;
}

Domain UsualDomain(Op op) {
  return {.own_types = {},
          .all_operands = Info(op).operands.back().presence != Presence::kOnRequest};
}

// Ranks, strides and large batches would test only the loop around such a kernel. A few rows stay,
// so that one call holds every pattern of values.
Domain DrawnPart(Domain domain) {
  constexpr int64_t kMostRows = 19;
  if (!domain.by_rows || domain.rank.declared() || domain.axis.declared() ||
      domain.rows.declared() || !domain.shapes.empty() || domain.Find(Attr::kAxes) != nullptr)
    return domain;
  domain.rank = Numbers({{1, 2}});
  domain.axis = Numbers({{-1, -1}});
  domain.rows = Numbers({{1, kMostRows}});
  domain.one_axis = true;
  domain.layouts.front().limit = LayoutLimit::kContiguous;
  if (domain.Find(Attr::kKeepdims) == nullptr) domain.fixed_attrs.Add(Attr::kKeepdims);
  return domain;
}

DTypes OwnTypes(const Domain& domain, Op op) {
  if (Info(op).operands.back().typing == Typing::kUsual || domain.all_operands == false) return {};
  return domain.own_types & Info(op).types;
}

DTypes ValueTypes(const Domain& domain, Op op) {
  if (TypedByAttr(op)) {
    return domain.types &
           (domain.Takes(Attr::kDType) ? kAllTypes
                                       : DTypes{*Case(op).attrs.Find<DType>(Attr::kDType)});
  }
  const bool indices_first = Info(op).operands.front().role == Role::kIndex;
  return domain.types & (indices_first ? domain.index_types : Info(op).types);
}

std::optional<AttrLimit> ValuesOf(const Domain& domain, Op op, Attr attr) {
  if (const AttrLimit* const limit = domain.Find(attr);
      limit != nullptr && (attr != Attr::kDType || !TypedByAttr(op)))
    return *limit;
  if (!domain.Takes(attr)) return std::nullopt;
  AttrLimit all{attr};
  Attrs attrs(Info(op).family);
  attrs.ForEach([&]<class Value>(Attr name, Value& value, const Value& usual) {
    const auto add = [&](Value choice) {
      value = choice;
      all.choices.push_back(attrs);
    };
    if (name != attr) return;
    if constexpr (std::is_same_v<Value, bool>) {
      add(usual);
      add(!usual);
    } else if constexpr (std::is_same_v<Value, ResultDType>) {
      add(usual);
      add(DType::kF32);
    } else if constexpr (NamedEnum<Value> && !std::is_same_v<Value, DType>) {
      for (const Value choice : EnumSet<Value>::All()) add(choice);
    }
  });
  return all.choices.empty() ? std::nullopt : std::optional(all);
}

void FitLengthToK(Domain& domain) {
  const AttrLimit* const k = domain.Find(Attr::kK);
  if (k == nullptr) return;
  const int64_t least = k->numbers.least();
  RequireInput(least >= 0, "k: ", least, " is negative");
  RequireInput(least <= domain.length.most(), "k is at least ", least, ", and the length at most ",
               domain.length.most());
  if (least > 0) domain.length = domain.length.From(least);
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

std::optional<std::string> Outside(const Domain& domain, const Case& c) {
  if (std::optional<std::string> what = OutsideTypes(domain, c)) return what;
  if (domain.one_axis && (c.attrs.axes() ? c.attrs.axes()->size() : c.x().rank()) != 1)
    return "any number of axes but one";
  if (const std::optional<std::string> what = OutsideLimits(domain, c))
    return Cat(*what, ", which is outside its limits");
  AttrSet fixed = domain.fixed_attrs & c.attrs.Changed();
  if (!TypedByAttr(c.op) && ResultType(c) == c.x().dtype()) fixed = fixed - AttrSet{Attr::kDType};
  return fixed.empty() ? std::nullopt : std::optional(Cat("the attribute ", *fixed.begin()));
}

Numbers AllowedExtents(const Domain& domain, const Case& c, int64_t axis) {
  const Dims& shape = DataShape(c);
  if (!domain.LimitsExtents() || axis < 0 || axis >= shape.size()) return {};
  const Dims worked = WorkedAxes(c).value_or(Dims{});
  const auto [length, rows] = ExtentsOver(shape.With(axis, 1), worked);
  return worked.Has(axis) ? domain.length.Over(length) : domain.rows.Over(rows);
}

Case AsDeclared(const Domain& domain, Case c) {
  const std::optional<Dims> named = domain.axis.declared() ? NamedAxes(c) : std::nullopt;
  if (!named || named->size() != 1) return c;
  int64_t axis = (*named)[0];
  if (!domain.axis.Has(axis)) axis = OtherSpelling(axis, c.x().rank());
  if (Info(c.op).attrs.Has(Attr::kAxis)) {
    *c.attrs.Find<int64_t>(Attr::kAxis) = axis;
  } else {
    *c.attrs.Find<std::optional<Dims>>(Attr::kAxes) = Dims{axis};
  }
  return c;
}

}  // namespace tiebreak
