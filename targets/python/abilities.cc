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

// A kernel that names a type is tested in it, or not at all.
void RequireTypes(Op op, const Domain& domain, std::string_view key, DTypes named, DTypes taken,
                  DTypes usable) {
  if (!domain.Declares(key)) return;
  RequireInput(taken.HasAll(named), key, ": ", op, " does not take ", Join(named - taken));
  RequireInput(usable.HasAll(named), key, ": the kernel's arrays cannot hold ",
               Join(named - usable), " here");
}

void ReadLastOperand(Op op, const Json& function, DTypes usable, Domain& domain) {
  const Json& all = function["all_operands"];
  domain.all_operands = all.is_null() ? std::nullopt : std::optional(AsBool(all));
  domain.usual_type = function["own_types"].is_null();
  if (!domain.usual_type) {
    domain.own_types = Field(function, "own_types", ReadTypes);
    RequireInput(!domain.own_types.empty(), "types: ", Info(op).operands.back().name, " has none");
    RequireTypes(op, domain, "types", domain.own_types, Info(op).types, usable);
  } else if (Info(op).operands.back().typing == Typing::kPromoted) {
    domain.own_types = domain.types - DTypes{DType::kBool};
  }
}

Domain ReadDomain(Op op, const Json& function) {
  const DTypes usable = ReadTypes(function["usable_types"]);
  const DTypes types = Field(function, "TYPES", ReadTypes);
  const DTypes index_types = Field(function, "INDEX_TYPES", ReadTypes);
  Domain domain = UsualDomain(op);
  domain.types = types & usable;
  domain.index_types = index_types & usable & kIntegerTypes;
  domain.declared = function["declared"];
  RequireInput(!domain.index_types.empty(), "INDEX_TYPES has no integer type for ", op);
  // An offset conversion computes with its indices alone.
  if (ConvertsIndices(op) && !(domain.Declares("types") && types.HasAny(domain.index_types)))
    domain.types = kAllTypes;
  ReadLastOperand(op, function, usable, domain);
  AttrSet taken;
  for (const Json& attr : function["attrs"]) taken.Add(TakenAttr(op, AsText(attr), domain));
  domain.fixed_attrs = AttrsBut(op, taken);
  DeclareLimits(op, function["limits"], domain);
  CheckRequiredAttrs(op, domain);
  DeclareResults(op, AsBool(function["in_place"]), domain);
  domain.declared = function["declared"];  // The limits also hold those of its framework.
  domain.meaning = Parse<Meaning>(AsText(function["meaning"]), "meaning");
  domain.backward = AsBool(function["backward"]);
  // Neither a gradient nor another's reference says what an invalid call should do.
  domain.valid_only |= domain.backward || domain.meaning == Meaning::kReference;
  if (!ConvertsIndices(op)) {
    const bool any = TypedByAttr(op);
    RequireTypes(op, domain, "types", types, any ? kAllTypes : Info(op).types, usable);
  }
  RequireTypes(op, domain, "index_types", index_types, kIntegerTypes, usable);
  return domain;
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
    abilities[op] = ReadDomain(op, function);
    abilities.takes_out.AddIf(AsBool(function["takes_out"]), op);
    abilities.reference_takes_out.AddIf(AsBool(function["reference_takes_out"]), op);
    abilities.timeout = std::max(abilities.timeout, function["least_timeout"].get<double>());
  }
  return abilities;
}

}  // namespace tiebreak
