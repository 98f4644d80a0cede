#include "targets/target.h"

namespace tiebreak {

DTypes ValueTypes(const Abilities& abilities, Op op) {
  if (!abilities.ops.Has(op)) return {};
  const Support& support = abilities[op];
  if (op == Op::kOneHot) {
    return support.types & (support.attrs.Has(Attr::kDType) ? kAllTypes : DTypes{Attrs{}.dtype});
  }
  const bool indices_first = Info(op).operands.front().role == Role::kIndex;
  return support.types & (indices_first ? support.index_types : Info(op).types);
}

std::optional<std::string> Lacks(const Abilities& abilities, const Case& c) {
  if (!abilities.ops.Has(c.op)) return Cat("the operator ", c.op);
  const Support& support = abilities[c.op];
  if (!support.types.Has(ValueType(c))) return Cat("the type ", ValueType(c));
  const std::vector<Operand>& operands = Info(c.op).operands;
  for (size_t i = 0; i < std::min(operands.size(), c.inputs.size()); ++i) {
    const DType dtype = c.inputs[i].dtype();
    if (operands[i].role == Role::kIndex && (kIntegerTypes - support.index_types).Has(dtype)) {
      return Cat(dtype, " indices");
    }
  }
  if ((kIntegerTypes - support.index_types).Has(c.attrs.index_dtype) &&
      c.attrs.index_dtype != DType::kI64) {
    return Cat(c.attrs.index_dtype, " indices");
  }
  if (support.one_axis && (c.attrs.axes ? c.attrs.axes->size() : c.x().rank()) != 1) {
    return "any number of axes but one";
  }
  if (support.attrs.HasAll(Info(c.op).attrs)) return std::nullopt;
  const AttrSet missing = ChangedAttrs(c) - support.attrs;
  if (missing.empty()) return std::nullopt;
  return Cat("the attribute ", missing.Nth(0));
}

}  // namespace tiebreak
