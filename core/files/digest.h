// A hash of a case that is the same on every machine.
#pragma once

#include <cstdint>

#include "core/case.h"

namespace tiebreak {

// Of the operator, the attributes, and each operand's layout and bytes.
uint64_t DigestOf(const Case& c);

}  // namespace tiebreak
