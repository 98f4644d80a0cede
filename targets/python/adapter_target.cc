#include "targets/python/adapter_target.h"

#include <algorithm>
#include <utility>

#include "core/embedded.h"
#include "core/files/tensor_json.h"
#include "targets/host/remote_target.h"
#include "targets/python/interpreter.h"

namespace tiebreak {
namespace {

constexpr std::string_view kAdapterSuffix = "_adapter";

DTypes ReadTypes(const Json& names) {
  DTypes types;
  for (const Json& name : names) types.Add(AsDType(name));
  return types;
}

Abilities ReadAbilities(const Json& json) {
  Abilities abilities{.ops = {},
                      .profile = AsText(json["profile"]),
                      .version = AsText(json["version"]),
                      .max_elements = Field(json, "MAX_ELEMENTS", AsInt),
                      .own_process = true,
                      .interpreted = true,
                      .compiles = Parse<Compiles>(AsText(json["COMPILES"]), "COMPILES"),
                      .warnings = json["warnings"]};
  for (const auto& [name, function] : json["ops"].items()) {
    const Op op = Parse<Op>(name, "operator");
    abilities.ops.Add(op);
    Support& support = abilities[op] = {

        .one_axis = AsBool(function["one_axis"]),
        .types = Field(function, "TYPES", ReadTypes) & ReadTypes(json["loadable_types"]),
        .index_types = Field(function, "INDEX_TYPES", ReadTypes) & kIntegerTypes};
    RequireInput(!support.index_types.empty(), "INDEX_TYPES has no integer type for ", op);
    // An offset conversion computes with its indices alone.
    if (ConvertsIndices(op)) support.types = kAllTypes;
    AttrNames taken;
    for (const Json& attr : function["attrs"]) taken.emplace_back(AsText(attr));
    if (support.one_axis) taken.emplace_back("axes");
    support.fixed_attrs = AttrsBut(op, taken);
  }
  return abilities;
}

class AdapterTarget : public RemoteTarget {
 public:
  AdapterTarget(AdapterSpec spec, size_t variant)
      : RemoteTarget(spec.name), spec_(std::move(spec)), variant_(variant) {
    Running();
  }

  const AdapterSpec& spec() const { return spec_; }
  size_t variant_count() const { return variant_count_; }

 private:
  std::unique_ptr<Child> Start(SharedFile& tensors) override {
    tensors.Map(0);  // Python cannot map an empty file.
    Json setup = spec_.Setup();
    setup["tensors"] = tensors.fd();
    setup["variant"] = variant_;
    auto worker = StartPython(spec_.interpreter, "tiebreak_worker", setup, tensors.fd());
    const Json hello = Within(spec_.name, [&] { return FirstMessage(*worker); });
    set_abilities(Within(spec_.name, [&] { return ReadAbilities(hello); }));
    variant_count_ = hello["variants"].size();
    // From here on the options settle the variant, so a restart gets the same one.
    for (const auto& [option, value] : hello["variants"][std::exchange(variant_, 0)].items()) {
      spec_.options[option] = AsText(value);
      set_name(Cat(name(), ":", AsText(value)));
    }
    return worker;
  }

  AdapterSpec spec_;
  size_t variant_;
  size_t variant_count_ = 1;
};

}  // namespace

Json AdapterSpec::Setup() const {
  std::string module = name;
  if (!name.ends_with(".py")) {
    std::ranges::replace(module, '-', '_');
    module += kAdapterSuffix;
  }
  return {{"adapter", module}, {"options", options}};
}

std::vector<std::string> BuiltInAdapters() {
  std::vector<std::string> names;
  for (const auto [stem, text] : PythonFiles()) {
    if (!stem.ends_with(kAdapterSuffix) || stem.starts_with("tiebreak")) continue;
    names.emplace_back(stem.substr(0, stem.size() - kAdapterSuffix.size()));
    std::ranges::replace(names.back(), '_', '-');
  }
  return names;
}

TargetGroup OpenAdapter(const AdapterSpec& spec) {
  TargetGroup group;
  for (size_t count = 1; group.size() < count;) {
    auto member = std::make_unique<AdapterTarget>(spec, group.size());
    count = member->variant_count();
    group.push_back(std::move(member));
  }
  return group;
}

const AdapterSpec* SpecOf(const Target& target) {
  const auto* const adapter = dynamic_cast<const AdapterTarget*>(&target);
  return adapter != nullptr ? &adapter->spec() : nullptr;
}

}  // namespace tiebreak
