// Reads what is declared of one of a plug-in's kernels.
#pragma once

#include <string>

#include "core/files/json.h"
#include "targets/target.h"
#include "tiebreak/plugin.h"

namespace tiebreak {

// Everything here throws InputError for a declaration that cannot be used.
struct PluginKernel {
  explicit PluginKernel(const tiebreak_declaration& declared);

  // Its calls, as if it took all of `shared_types`.
  Domain DomainIn(DTypes shared_types) const;
  // Kernels for which this is equal take the same calls, but for their types.
  std::string CallsKey() const;

  tiebreak_declaration declaration;
  Op op;
  DTypes types;
  std::string name;
  Json limits;      // Those that DeclareLimits reads ...
  Json settings;    // ... and the others.
  Abilities whole;  // What holds for a target that has it: the profile and the costs.
};

}  // namespace tiebreak
