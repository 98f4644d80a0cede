// Attributes in case files.
#pragma once

#include "core/case.h"
#include "core/files/json.h"

namespace tiebreak {

// An attribute that `op` does not have is an error.
Attrs ReadAttrs(Op op, const Json& json);

Json ToJson(const Attrs& attrs, const AttrNames& wanted);

}  // namespace tiebreak
