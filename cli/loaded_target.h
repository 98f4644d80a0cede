// A target opened for testing, with the profile that it is held to.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/files/files.h"
#include "reference/profile.h"
#include "targets/target.h"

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

struct LoadedTarget {
  std::string name;
  TargetFactory open;
  TargetGroup group;  // Isolated.
  Profile profile;
  double timeout = 0;
  std::vector<std::string> flags;  // Those that open it again.
  bool in_test = false;            // It is the kernel of tiebreak.check, which no command can name.

  const Abilities& abilities() const { return group.front()->abilities(); }
};

// Throws InputError, with the choices, for a name that is no target.
LoadedTarget LoadTarget(const std::string& name, const TargetFlags& flags);

}  // namespace tiebreak
