// A plug-in as targets.
#pragma once

#include <string>
#include <vector>

#include "core/files/files.h"
#include "targets/target.h"
#include "tiebreak/plugin.h"

namespace tiebreak {

// A run has one domain for each operator, and gives each case to every member of one group. So the
// kernels fall into parts, one for each run: those that take the same calls are members side by
// side, and a member has as many operators as it can. A member with no name of its own is `label`.
//
// This takes the thread's floating-point mode for the kernels, and leaves it the default one. The
// kernels must outlive the parts. Throws InputError if they cannot be used.
std::vector<TargetFactory> PluginParts(const std::string& label,
                                       const tiebreak_declarations& plugin);
// The same for a library, which stays loaded.
std::vector<TargetFactory> OpenPlugin(const Path& library);

}  // namespace tiebreak
