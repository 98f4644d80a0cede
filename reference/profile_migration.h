// Opens profiles that were stored in format 1.
#pragma once

#include "core/files/json.h"

namespace tiebreak {

// The same promises in format 2. Throws InputError for a mistake that it meets.
Json ProfileInFormat2(Json format_1);

}  // namespace tiebreak
