// Puts targets that run in this process into processes of their own.
#pragma once

#include "targets/target.h"

namespace tiebreak {

// Each member that has no process of its own is served from a fork.
TargetGroup Isolate(TargetGroup group);

}  // namespace tiebreak
