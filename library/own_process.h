// A check whose kernels run in the test's own process, on a thread that serves the forks.
#pragma once

#include "library/attempt.h"

namespace tiebreak {

// Nothing, if a small call takes more than `seconds`. Its thread is then left behind.
std::optional<Attempted> InOwnProcess(const Request& request, double seconds);

}  // namespace tiebreak
