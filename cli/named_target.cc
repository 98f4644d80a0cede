#include "cli/named_target.h"

#include <cstdlib>

#include "cli/runs/inputs.h"
#include "fuzz/triage/replay.h"
#include "properties/reference_target.h"
#include "reference/semantics/reference.h"
#include "targets/highway/targets.h"
#include "targets/host/plugin_target.h"
#include "targets/host/recording.h"
#include "targets/python/adapter_target.h"
#include "targets/python/interpreter.h"
#include "targets/python/launched_target.h"

namespace tiebreak {
namespace {

std::optional<AdapterSpec> AdapterFor(const std::string& target, const TargetFlags& flags) {
  if (flags.launcher) return std::nullopt;
  const size_t split = target.rfind(".py::");
  const std::string name = split == std::string::npos ? target : target.substr(0, split + 3);
  const std::string kernel = split == std::string::npos ? "" : target.substr(split + 5);
  const bool own = name.ends_with(".py");
  if (!own && std::ranges::count(BuiltInAdapters(), name) == 0) return std::nullopt;
  RequireInput(!own || std::filesystem::is_regular_file(name), name,
               ": there is no such adapter file");
  AdapterSpec spec{name, kernel, InterpreterFor(own ? "adapter" : name, flags.python)};
  for (const std::string& option : flags.options) {
    const size_t equals = option.find('=');
    RequireInput(equals != std::string::npos, "--option takes KEY=VALUE, not \"", option, "\"");
    spec.options[option.substr(0, equals)] = option.substr(equals + 1);
  }
  return spec;
}

TargetFactory FactoryFor(const std::string& name, const std::optional<AdapterSpec>& adapter) {
  if (adapter) return [adapter] { return OpenAdapter(*adapter, ShapesOfResults); };
  if (name == "reference") return [] { return GroupOf(MakeReferenceTarget()); };
  if (name == Recording::kName) return [] { return GroupOf(std::make_unique<Recording>()); };
  if (name == "highway:threads") return [] { return GroupOf(OpenThreadedHighway()); };
  RequireInput(name == "highway" || name.starts_with("highway:"), "unknown target \"", name,
               "\"; the choices are: highway, highway:ISA, highway:threads, reference, ",
               Join(BuiltInAdapters()), ", a plug-in FILE.so or an adapter FILE.py");
  return [name] { return OpenHighway(name); };
}

}  // namespace

Tensors ShapesOfResults(const Case& c) {
  Tensors shapes;
  try {
    Evaluation evaluation;
    for (const Tensor& result : Evaluate(c, evaluation))
      shapes.emplace_back(result.dtype(), result.shape(), result.strides(), nullptr);
  } catch (const InvalidCase&) {
    return {};
  }
  return shapes;
}

std::string DefaultTarget() {
  const char* const name = std::getenv("TIEBREAK_TARGET");
  return name != nullptr && *name != '\0' ? name : "highway";
}

Parts LoadTarget(const std::string& name, const TargetFlags& flags) {
  // A misspelt profile should not have to wait for a large library to load.
  std::optional<Profile> profile;
  if (!flags.profile.empty()) profile = LoadProfile(flags.profile);
  const std::optional<AdapterSpec> adapter = AdapterFor(name, flags);
  const std::vector<TargetFactory> factories =
      flags.launcher ? std::vector{LaunchedTargets(flags.launcher->first, name, ShapesOfResults)}
      : !adapter && name.ends_with(".so") ? OpenPlugin(name)
                                          : std::vector{FactoryFor(name, adapter)};
  RequireInput(adapter || flags.options.empty(), name, " takes no --option");
  std::vector<std::string> words;
  const auto remember = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  remember("--target", name == "highway" && name == DefaultTarget() ? "" : name);
  remember("--profile", flags.profile);
  remember("--python", flags.python);
  for (const std::string& option : flags.options) remember("--option", option);
  Parts parts = LoadParts(name, name, factories, profile, flags.timeout);
  for (LoadedTarget& part : parts) {
    part.flags = words;
    part.in_test = flags.launcher.has_value();
  }
  return parts;
}

TargetAndCase LoadTargetFor(const Path& path, const TargetFlags& flags) {
  Parts parts = LoadTarget(flags.targets.front(), flags);
  std::vector<std::pair<LoadedTarget*, Scenario>> takers;
  for (LoadedTarget& part : parts) {
    Scenario scenario = ReadOneInput(path, Scope(part.abilities(), part.profile));
    if (IsFor(scenario.call, part, parts)) takers.emplace_back(&part, std::move(scenario));
  }
  auto chosen = std::ranges::find_if(takers, [&](const auto& taker) {
    const auto& [part, scenario] = taker;
    return takers.size() > 1 &&
           FindingIn(scenario, part->group, part->profile, [](const Verdict&) {});
  });
  if (chosen == takers.end()) chosen = takers.begin();
  return {std::move(*chosen->first), std::move(chosen->second)};
}

}  // namespace tiebreak
