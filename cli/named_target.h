// Opens the target that the command line names.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/runs/loaded_target.h"

namespace tiebreak {

// "highway", unless $TIEBREAK_TARGET names another, as a plug-in's launcher does.
std::string DefaultTarget();

// The flags that choose what is tested.
struct TargetFlags {
  std::vector<std::string> targets{DefaultTarget()};
  std::string profile;  // Empty for the target's own.
  std::string python;
  std::vector<std::string> options;  // KEY=VALUE.
  double timeout = 0;                // 0 to choose by target.
  // From tiebreak.check, for which the target's name is a label: the descriptors of the launcher's
  // socket and of the terminal.
  std::optional<std::pair<int, int>> launcher;
};

// For a kernel that takes `out`: the results' types and shapes, with no data. A malformed call has
// none.
Tensors ShapesOfResults(const Case& c);

// Throws InputError, with the choices, for a name that is no target.
Parts LoadTarget(const std::string& name, const TargetFlags& flags);

// The part of the first target that fails on the input at `path`, or else the first that it is for.
struct TargetAndCase {
  LoadedTarget loaded;
  Scenario scenario;
};
TargetAndCase LoadTargetFor(const Path& path, const TargetFlags& flags);

}  // namespace tiebreak
