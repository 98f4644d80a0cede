// What Python says of an adapter or a kernel; python/tiebreak/_adapter.py is the other side.
#pragma once

#include "core/files/json.h"
#include "targets/target.h"

namespace tiebreak {

// Throws InputError for a declaration that cannot be used.
Abilities ReadAbilities(const Json& json);

}  // namespace tiebreak
