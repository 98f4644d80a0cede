#include "targets/python/abilities.h"

#include <algorithm>

#include "core/files/tensor_json.h"
#include "targets/host/declared_limits.h"

namespace tiebreak {
namespace {

constexpr double kTimeoutIfCompiling = 30;

DTypes ReadTypes(const Json& names) {
  DTypes types;
  for (const Json& name : names) types.Add(AsDType(name));
  return types;
}

Support ReadSupport(Op op, const Json& function) {
  const DTypes usable = ReadTypes(function["usable_types"]);
  Support support{
      .one_axis = AsBool(function["one_axis"]),
      .types = Field(function, "TYPES", ReadTypes) & usable,
      .index_types = Field(function, "INDEX_TYPES", ReadTypes) & usable & kIntegerTypes};
  RequireInput(!support.index_types.empty(), "INDEX_TYPES has no integer type for ", op);
  // An offset conversion computes with its indices alone.
  if (ConvertsIndices(op)) support.types = kAllTypes;
  AttrNames taken;
  for (const Json& attr : function["attrs"]) taken.emplace_back(AsText(attr));
  if (support.one_axis) taken.emplace_back("axes");
  support.fixed_attrs = AttrsBut(op, taken);
  DeclareLimits(op, function["limits"], support);
  CheckRequiredAttrs(op, support);
  return support;
}

}  // namespace

Abilities ReadAbilities(const Json& json) {
  Abilities abilities{.ops = {},
                      .profile = AsText(json["profile"]),
                      .version = AsText(json["version"]),
                      .max_elements = Field(json, "MAX_ELEMENTS", AsInt),
                      .own_process = true,
                      .interpreted = true,
                      .compiles = Parse<Compiles>(AsText(json["COMPILES"]), "COMPILES"),
                      .warnings = json["warnings"]};
  if (abilities.compiles == Compiles::kPerShape) abilities.timeout = kTimeoutIfCompiling;
  for (const auto& [name, function] : json["ops"].items()) {
    const Op op = Parse<Op>(name, "operator");
    abilities.ops.Add(op);
    abilities[op] = ReadSupport(op, function);
    abilities.timeout = std::max(abilities.timeout, function["least_timeout"].get<double>());
  }
  return abilities;
}

}  // namespace tiebreak
