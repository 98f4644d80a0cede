// A target opened for testing, with the profile that it is held to.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/files/files.h"
#include "reference/profile.h"
#include "targets/target.h"

namespace tiebreak {

struct LoadedTarget {
  std::string name;
  TargetFactory open;
  TargetGroup group;  // Isolated.
  Profile profile;
  double timeout = 0;
  std::vector<std::string> flags;  // Those that open it again.
  bool in_test = false;            // It belongs to a test, so no command can name it.

  const Abilities& abilities() const { return group.front()->abilities(); }
};

// A plug-in whose kernels take different calls has several parts. Any other target is one.
using Parts = std::vector<LoadedTarget>;

// A profile file that the target names lies beside `source`. A `profile` or a `timeout` that is
// given replaces the target's own. Throws InputError for a declaration that cannot be used.
Parts LoadParts(const std::string& name, const Path& source,
                const std::vector<TargetFactory>& factories, const std::optional<Profile>& profile,
                double timeout);

// Whether a case is for that one of the parts. One that none takes is for the nearest.
bool IsFor(const Case& c, const LoadedTarget& part, const Parts& parts);

}  // namespace tiebreak
