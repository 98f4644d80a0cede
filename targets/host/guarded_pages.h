// Pages between unreadable ones, so that a stray access faults even without a sanitizer.
#pragma once

#include "targets/host/pages.h"

namespace tiebreak {

// The exit status of a process that touched a guard page, after ReportGuardHits.
inline constexpr int kGuardHitStatus = 86;

// For kernels in this process. All share them, so that memory does not grow with their number.
Pages& GuardedPages();

// From now on, touching a guard page exits with kGuardHitStatus.
void ReportGuardHits();

}  // namespace tiebreak
