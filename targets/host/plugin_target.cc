#include "targets/host/plugin_target.h"

#include <dlfcn.h>

#include <list>
#include <map>
#include <utility>

#include "targets/host/kernel_target.h"
#include "targets/host/plugin_call.h"
#include "targets/host/plugin_domain.h"
#include "targets/host/system.h"

namespace tiebreak {
namespace {

// The kernels of one operator and type that take the same calls.
using Variants = std::vector<const PluginKernel*>;

// One operator of a part. Each type has the same names, with the same limits.
struct Slice {
  Op op() const { return first().front()->op; }
  const Variants& first() const { return by_type.begin()->second; }

  std::map<DType, Variants> by_type;
};

// The value for `key`, which is added if it is new. The order is that of first use.
template <class Key, class Value>
Value& EntryIn(std::vector<std::pair<Key, Value>>& entries, const Key& key) {
  const auto found = std::ranges::find(entries, key, &std::pair<Key, Value>::first);
  return (found != entries.end() ? *found : entries.emplace_back(key, Value())).second;
}

// Several kernels of one operator and type that have no names are numbered.
std::vector<PluginKernel> ReadKernels(const tiebreak_declarations& plugin) {
  RequireInput(plugin.count > 0, "it has no kernels");
  std::vector<PluginKernel> kernels(plugin.items, plugin.items + plugin.count);
  const std::vector<PluginKernel> given = kernels;
  for (size_t i = 0; i < given.size(); ++i) {
    const auto alike = [&](const PluginKernel& other) {
      return other.op == given[i].op && other.name == given[i].name &&
             other.types.HasAny(given[i].types);
    };
    if (std::ranges::count_if(given, alike) == 1) continue;
    RequireInput(given[i].name.empty(), "it has two kernels for ", given[i].op, " of ",
                 Join(given[i].types), " with the name ", given[i].name);
    kernels[i].name = Cat("kernel ", std::ranges::count_if(std::span(given).first(i + 1), alike));
  }
  return kernels;
}

std::vector<std::string> NamesOf(const Variants& variants) {
  std::vector<std::string> names;
  for (const PluginKernel* const kernel : variants) names.push_back(kernel->name);
  return names;
}

std::vector<Slice> Slices(const std::vector<PluginKernel>& kernels) {
  std::vector<std::pair<std::pair<std::string, DType>, Variants>> alike;
  for (const PluginKernel& kernel : kernels) {
    const std::string key = kernel.CallsKey();
    for (const DType dtype : kernel.types) EntryIn(alike, {key, dtype}).push_back(&kernel);
  }
  std::vector<std::pair<std::vector<std::string>, Slice>> keyed;
  for (const auto& [calls, variants] : alike) {
    std::vector<std::string> key = NamesOf(variants);
    key.push_back(calls.first);
    for (const PluginKernel* const kernel : variants) key.push_back(CompactJson(kernel->limits));
    EntryIn(keyed, key).by_type[calls.second] = variants;
  }
  std::vector<Slice> slices;
  slices.reserve(keyed.size());
  for (const auto& [key, slice] : keyed) slices.push_back(slice);
  return slices;
}

bool Joins(const Slice& slice, const std::vector<Slice>& part) {
  const Abilities& own = slice.first().front()->whole;
  const Abilities& theirs = part.front().first().front()->whole;
  return NamesOf(slice.first()) == NamesOf(part.front().first()) && own.profile == theirs.profile &&
         own.max_elements == theirs.max_elements && own.compiles == theirs.compiles &&
         std::ranges::count(part, slice.op(), &Slice::op) == 0;
}

// One member of a part.
struct KernelSet {
  std::string name;
  Abilities abilities;
  std::map<std::pair<Op, DType>, tiebreak_declaration> kernels;
  PluginRuntime runtime;
};

KernelSet KernelSetOf(const std::vector<Slice>& part, size_t place, const std::string& label,
                      const PluginRuntime& runtime) {
  const PluginKernel& any = *part.front().first()[place];
  KernelSet member{any.name.empty() ? label : any.name, any.whole, {}, runtime};
  member.abilities.variant = any.name;
  for (const Slice& slice : part) {
    DTypes types;
    for (const auto& [dtype, variants] : slice.by_type) {
      types.Add(dtype);
      member.kernels[{slice.op(), dtype}] = variants[place]->declaration;
    }
    member.abilities.ops.Add(slice.op());
    member.abilities[slice.op()] = slice.first()[place]->DomainIn(types);
  }
  return member;
}

std::unique_ptr<Target> Open(const std::shared_ptr<const KernelSet>& member) {
  const Kernel kernel = [member](const Case& c, const Allocate& allocate) {
    return CallKernel(member->kernels.at({c.op, ValueType(c)}).kernel, member->runtime,
                      member->abilities[c.op], c, allocate);
  };
  const Kernel own = [member](const Case& c, const Allocate& allocate) {
    const tiebreak_declaration& declared = member->kernels.at({c.op, ValueType(c)});
    if (declared.before != nullptr)
      return CallBefore(*declared.before, member->runtime, c, allocate);
    return CallKernel(*declared.reference, member->runtime, member->abilities[c.op], c, allocate);
  };
  return MakeKernelTarget(member->name, kernel, member->abilities, own);
}

template <class Function>
Function* Symbol(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

void* Load(const Path& library) {
  if (const std::optional<std::string> other = ForeignArchitecture(library)) {
    Throw<InputError>("it was built for ", *other, ", and this tiebreak for ", OwnArchitecture(),
                      "; with CMAKE_CROSSCOMPILING_EMULATOR set, tiebreak_add_fuzzer and "
                      "tiebreak::check run such kernels in an emulator");
  }
  if (void* const handle =
          dlopen(std::filesystem::absolute(library).c_str(), RTLD_NOW | RTLD_LOCAL))
    return handle;
  const std::string_view error = dlerror();
  Throw<InputError>("cannot be loaded: ", error,
                    error.find("san_") == std::string_view::npos
                        ? ""
                        : "; a sanitized plug-in needs the launcher made by tiebreak_add_fuzzer");
}

std::vector<TargetFactory> PartsOfVersion1(const std::string& label, void* library) {
  const auto describe = Symbol<decltype(tiebreak_plugin_v1)>(library, "tiebreak_plugin_v1");
  RequireInput(describe != nullptr, "it does not define tiebreak_plugin_v1; see TIEBREAK_PLUGIN");
  const tiebreak_plugin* const plugin = describe();
  RequireInput(plugin != nullptr, "tiebreak_plugin_v1 returned nothing");
  const auto limits_of = Symbol<decltype(tiebreak_limits_v1)>(library, "tiebreak_limits_v1");
  std::list<std::string> limits;  // A plug-in may give each in the same buffer.
  std::vector<tiebreak_declaration> declarations;
  for (const tiebreak_kernel& kernel : std::span(plugin->kernels, plugin->kernel_count)) {
    const char* const text =
        limits_of != nullptr && kernel.op != nullptr ? limits_of(kernel.op) : nullptr;
    declarations.push_back({.kernel = kernel,
                            .profile = plugin->profile,
                            .limits = limits.emplace_back(text != nullptr ? text : "").c_str()});
  }
  return PluginParts(label, {declarations.size(), declarations.data()});
}

}  // namespace

std::vector<TargetFactory> PluginParts(const std::string& label,
                                       const tiebreak_declarations& plugin) {
  PluginRuntime runtime{plugin.message};
  std::fegetenv(&runtime.floats);
  std::fesetenv(FE_DFL_ENV);
  const std::vector<PluginKernel> kernels = ReadKernels(plugin);
  std::vector<std::vector<Slice>> parts;
  for (const Slice& slice : Slices(kernels)) {
    const auto part =
        std::ranges::find_if(parts, [&](const auto& each) { return Joins(slice, each); });
    (part != parts.end() ? *part : parts.emplace_back()).push_back(slice);
  }
  std::vector<TargetFactory> factories;
  for (const std::vector<Slice>& part : parts) {
    std::vector<std::shared_ptr<const KernelSet>> members;
    members.reserve(part.front().first().size());
    for (size_t place = 0; place < part.front().first().size(); ++place)
      members.push_back(std::make_shared<KernelSet>(KernelSetOf(part, place, label, runtime)));
    factories.emplace_back([members] {
      TargetGroup group;
      for (const auto& member : members) group.push_back(Open(member));
      return group;
    });
  }
  return factories;
}

std::vector<TargetFactory> OpenPlugin(const Path& library) {
  return Within(library.string(), [&] {
    void* const handle = Load(library);
    const auto declare = Symbol<decltype(tiebreak_plugin_v2)>(handle, "tiebreak_plugin_v2");
    if (declare == nullptr) return PartsOfVersion1(library.string(), handle);
    const tiebreak_declarations* const plugin = declare();
    RequireInput(plugin != nullptr, "tiebreak_plugin_v2 returned nothing");
    return PluginParts(library.string(), *plugin);
  });
}

}  // namespace tiebreak
