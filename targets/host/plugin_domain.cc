#include "targets/host/plugin_domain.h"

#include <sstream>

#include "core/files/tensor_json.h"
#include "targets/host/declared_limits.h"
#include "targets/host/rows.h"

namespace tiebreak {
namespace {

std::string TextOr(const char* text, const char* otherwise = "") {
  return text != nullptr && *text != '\0' ? text : otherwise;
}

AttrSet TakenAttrs(Op op, const tiebreak_kernel& kernel, Domain& domain) {
  if (kernel.row != nullptr) return LiftedAttrs();
  AttrSet taken;
  std::istringstream words(TextOr(kernel.attributes));
  for (std::string word; words >> word;) {
    // An operator that has no such attribute may still be limited in its axis.
    if (word != Name(Attr::kAxis) || Info(op).attrs.HasAny({Attr::kAxis, Attr::kAxes}))
      taken.Add(TakenAttr(op, word, domain));
  }
  return taken;
}

}  // namespace

PluginKernel::PluginKernel(const tiebreak_declaration& declared)
    : declaration(declared),
      op(Parse<Op>(TextOr(declared.kernel.op), "operator")),
      name(TextOr(declared.name)),
      settings(Json::object()),
      whole{.ops = {}, .profile = TextOr(declared.profile, "strict")} {
  const tiebreak_kernel& kernel = declared.kernel;
  RequireInput((kernel.row == nullptr) != (kernel.tensor == nullptr), "a kernel for ", op,
               " must set exactly one of `row` and `tensor`");
  RequireInput(kernel.row == nullptr || (LiftsFromRows(op) && kernel.dtype != nullptr),
               "a row kernel needs a reduction and one type; this one is for ", op);
  types = kernel.dtype != nullptr ? DTypes{Parse<DType>(kernel.dtype, "type")} : kFormat1Types;
  Within(Cat(op, name.empty() ? "" : " ", name), [&] {
    RequireInput(declared.mistake == nullptr, TextOr(declared.mistake));
    RequireInput(declared.before == nullptr || declared.reference == nullptr,
                 "before and reference do not go together");
    RequireInput(declared.before == nullptr || declared.before->tensor != nullptr,
                 "before must set `tensor`");
    limits = ParseJson(TextOr(declared.limits, "{}"));
    for (const char* const key :
         {"in_place", "index_type", "last_type", "max_elements", "compiles"}) {
      if (!limits.contains(key)) continue;
      settings[key] = limits[key];
      limits.erase(key);
    }
    if (settings.contains("max_elements"))
      whole.max_elements = Field(settings, "max_elements", AsInt);
    RequireInput(whole.max_elements > 0, "max_elements must be positive");
    if (settings.contains("compiles"))
      whole.compiles = Parse<Compiles>(Field(settings, "compiles", AsText), "value of compiles");
    DomainIn(types);
  });
}

Domain PluginKernel::DomainIn(DTypes shared_types) const {
  const tiebreak_kernel& kernel = declaration.kernel;
  const OpInfo& info = Info(op);
  Domain domain = UsualDomain(op);
  domain.types = shared_types;
  domain.by_rows = kernel.row != nullptr;
  if (kernel.dtype != nullptr) {
    domain.declared = {"types"};
    domain.kernel_per_type = true;
    RequireInput(TypedByAttr(op) || info.types.HasAll(types), "it does not take ", kernel.dtype);
  }
  Json all = limits;
  if (!ConvertsIndices(op)) domain.index_types = kUsualIndexTypes;
  if (settings.contains("index_type")) {
    const DType index_type = Field(settings, "index_type", AsDType);
    if (!ConvertsIndices(op)) domain.index_types = {index_type};
    if (info.attrs.Has(Attr::kIndexDType)) all.emplace("index_dtype", Name(index_type));
    if (TypedByAttr(op)) all.emplace("dtype", NamesIn(shared_types));
  }
  if (settings.contains("last_type")) {
    RequireInput(info.operands.back().typing != Typing::kUsual, "no operand has a type of its own");
    domain.usual_type = false;
    domain.own_types = {Field(settings, "last_type", AsDType)};
    RequireInput(info.types.HasAll(domain.own_types), "it does not take ", Join(domain.own_types));
  }
  AttrSet taken = TakenAttrs(op, kernel, domain);
  taken.AddIf(TypedByAttr(op) && all.contains("dtype"), Attr::kDType);
  domain.fixed_attrs = AttrsBut(op, taken);
  DeclareLimits(op, all, domain);
  CheckRequiredAttrs(op, domain);
  DeclareResults(op, settings.contains("in_place") && Field(settings, "in_place", AsBool), domain);
  if (declaration.before != nullptr) domain.meaning = Meaning::kBefore;
  if (declaration.reference != nullptr) domain.meaning = Meaning::kReference;
  domain.valid_only |= domain.meaning == Meaning::kReference;
  return domain;
}

std::string PluginKernel::CallsKey() const {
  nlohmann::json calls;  // It sorts its keys.
  for (const auto& [key, value] : limits.items()) {
    if (!InMemoryContract(key, value)) calls[key] = value;
  }
  const Domain domain = DomainIn(types);
  return Cat(op, CompactJson(calls), CompactJson(settings), whole.profile, " ", domain.meaning, " ",
             domain.fixed_attrs.bits(), " ", domain.one_axis, domain.by_rows,
             domain.Declares("types"));
}

}  // namespace tiebreak
