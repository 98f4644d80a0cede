// Where a check's kernels run.
//
// A fork has none of its parent's other threads, so a kernel that uses a pool which the test has
// started would hang there. If the test has threads and a call stalls in a fork, the check is made
// again in the test's own process. If a call stalls there too, the hang is the kernel's own, and
// forks are used after all.
#pragma once

#include "library/attempt.h"

namespace tiebreak {

Attempted RunCheck(const Request& request);

}  // namespace tiebreak
