#include "targets/python/adapter_target.h"

#include <algorithm>
#include <utility>

#include "core/embedded.h"
#include "targets/python/abilities.h"
#include "targets/python/interpreter.h"

namespace tiebreak {
namespace {

constexpr std::string_view kAdapterSuffix = "_adapter";

class AdapterTarget : public PythonTarget {
 public:
  AdapterTarget(AdapterSpec spec, size_t variant, const ResultShapes& shapes)
      : PythonTarget(spec.name + (spec.kernel.empty() ? "" : "::") + spec.kernel, shapes),
        spec_(std::move(spec)),
        variant_(variant) {
    Running();
  }

  const AdapterSpec& spec() const { return spec_; }
  size_t variant_count() const { return variant_count_; }

 private:
  std::unique_ptr<Child> Start() override {
    Json setup = spec_.Setup();
    setup["variant"] = variant_;
    auto worker = StartPython(spec_.interpreter, "_worker", setup, Files());
    const Json hello = Within(spec_.name, [&] { return FirstMessage(*worker); });
    if (hello.contains("kernels")) throw SeveralKernels(spec_.name, hello["kernels"]);
    set_abilities(Within(name(), [&] { return ReadAbilities(hello); }));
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

SeveralKernels::SeveralKernels(const std::string& file, const std::vector<std::string>& kernels)
    : InputError(Cat(file, " has several kernels, so name one as ", file,
                     "::NAME; the choices are: ", Join(kernels))) {
  for (const std::string& kernel : kernels) targets.push_back(Cat(file, "::", kernel));
}

Json AdapterSpec::Setup() const {
  std::string module = name;
  if (!name.ends_with(".py")) {
    std::ranges::replace(module, '-', '_');
    module += kAdapterSuffix;
  }
  return {{"adapter", module}, {"kernel", kernel}, {"options", options}};
}

std::vector<std::string> BuiltInAdapters() {
  std::vector<std::string> names;
  for (const auto [stem, text] : PythonFiles()) {
    if (!stem.ends_with(kAdapterSuffix)) continue;
    names.emplace_back(stem.substr(0, stem.size() - kAdapterSuffix.size()));
    std::ranges::replace(names.back(), '_', '-');
  }
  return names;
}

TargetGroup OpenAdapter(const AdapterSpec& spec, const ResultShapes& shapes) {
  TargetGroup group;
  for (size_t count = 1; group.size() < count;) {
    auto member = std::make_unique<AdapterTarget>(spec, group.size(), shapes);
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
