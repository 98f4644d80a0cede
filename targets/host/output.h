// What a target's process printed.
#pragma once

#include <string_view>

#include "core/outcome.h"

namespace tiebreak {

// The crash or memory fault of a process that printed `output` and ended with that wait status.
Outcome DescribeExit(int status, std::string_view output);

// Shows what a target printed on standard error, up to a few lines for a whole run.
void Relay(std::string_view output);

}  // namespace tiebreak
