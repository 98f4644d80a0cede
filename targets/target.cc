#include "targets/target.h"

namespace tiebreak {

std::optional<std::string> Lacks(const Abilities& abilities, const Case& c) {
  if (!abilities.ops.Has(c.op)) return Cat("the operator ", c.op);
  const Support& support = abilities[c.op];
  if (!support.types.Has(ValueType(c))) return Cat("the type ", ValueType(c));
  if (support.one_axis && (c.attrs.axes ? c.attrs.axes->size() : c.x().rank()) != 1) {
    return "any number of axes but one";
  }
  if (support.attrs.HasAll(Info(c.op).attrs)) return std::nullopt;
  const AttrSet missing = ChangedAttrs(c) - support.attrs;
  if (missing.empty()) return std::nullopt;
  return Cat("the attribute ", missing.Nth(0));
}

}  // namespace tiebreak
