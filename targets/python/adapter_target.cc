#include "targets/python/adapter_target.h"

#include <algorithm>
#include <utility>

#include "core/embedded.h"
#include "core/tensor_json.h"
#include "targets/python/interpreter.h"
#include "targets/remote_target.h"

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
                      .own_process = true,
                      .compiles_per_shape = AsBool(json["compiles_per_shape"])};
  for (const auto& [name, function] : json["ops"].items()) {
    const Op op = Parse<Op>(name, "operator");
    abilities.ops.Add(op);
    Support& support = abilities[op] = {
        .attrs = {},
        .one_axis = AsBool(function["one_axis"]),
        .types = Field(function, "TYPES", ReadTypes) & ReadTypes(json["loadable_types"]),
        .index_types = Field(function, "INDEX_TYPES", ReadTypes) & kIntegerTypes};
    RequireInput(!support.index_types.empty(), "INDEX_TYPES has no integer type for ", op);
    // An offset conversion computes with its indices alone.
    if (Info(op).family == Family::kOffsets && op != Op::kOneHot) support.types = kAllTypes;
    support.attrs.AddIf(support.one_axis, Attr::kAxes);
    for (const Attr attr : Info(op).attrs) {
      support.attrs.AddIf(std::ranges::count(function["attrs"], Json(Name(attr))) > 0, attr);
    }
  }
  return abilities;
}

class AdapterTarget : public RemoteTarget {
 public:
  explicit AdapterTarget(AdapterSpec spec) : RemoteTarget(spec.name), spec_(std::move(spec)) {
    Running();
  }

 private:
  std::unique_ptr<Child> Start(SharedFile& tensors) override {
    tensors.Map(0);  // Python cannot map an empty file.
    Json setup = spec_.Setup();
    setup["tensors"] = tensors.fd();
    auto worker = StartPython(spec_.interpreter, "tiebreak_worker", setup, tensors.fd());
    set_abilities(Within(spec_.name, [&] { return ReadAbilities(FirstMessage(*worker)); }));
    return worker;
  }

  AdapterSpec spec_;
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

std::unique_ptr<Target> OpenAdapter(AdapterSpec spec) {
  return std::make_unique<AdapterTarget>(std::move(spec));
}

}  // namespace tiebreak
