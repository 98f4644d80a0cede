// One call of a plug-in's kernel; include/tiebreak/plugin.h is the other side.
#pragma once

#include <cfenv>
#include <map>
#include <string>
#include <vector>

#include "targets/domain/domain.h"
#include "targets/kernel.h"
#include "tiebreak/plugin.h"

namespace tiebreak {

// An attribute as a plug-in sees it.
struct PluginAttr {
  std::vector<int64_t> numbers;
  std::string word;
};
std::map<std::string, PluginAttr> PluginAttrsOf(const Case& c);

// What all the calls of one plug-in share.
struct PluginRuntime {
  const char* (*message)() = nullptr;
  // Each call starts in this. Code that is built with -ffast-math flushes denormals from the time
  // that it is loaded, and a kernel may leave any mode behind, so the judge has the default one.
  std::fenv_t floats{};
};

Tensors CallKernel(const tiebreak_kernel& kernel, const PluginRuntime& runtime,
                   const Domain& domain, const Case& c, const Allocate& allocate);
// Gives all the operands, of which `before` has replaced the first ones.
Tensors CallBefore(const tiebreak_kernel& before, const PluginRuntime& runtime, const Case& c,
                   const Allocate& allocate);

}  // namespace tiebreak
