// Where a check's kernels run.
//
// A fork has none of its parent's other threads, so a kernel that uses a pool which the test has
// started would hang there. If the test has threads and a call stalls in a fork, that one call is
// made in the test's own process. If it is answered there, the whole check moves there. Otherwise
// the hang is the kernel's own, and forks are used after all.
#pragma once

#include "library/attempt.h"

namespace tiebreak {

Attempted RunCheck(const Request& request);

}  // namespace tiebreak
