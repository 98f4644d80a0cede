// The operators on Highway, exact under `strict`. They share no logic with the reference.
#pragma once

#include "targets/highway/microkernels.h"
#include "targets/highway/thread_pool.h"
#include "targets/kernel.h"

namespace tiebreak::highway {

// Those of the families that have a kernel.
Ops Operators();
// Those that share their work with a thread pool.
inline Ops ThreadedOperators() {
  return (OpsOf(Family::kReduce) | OpsOf(Family::kSelect)) & Operators();
}

// `c.op` is one of Operators(). Throws InvalidCase, naming the cause, if the case has no answer.
Tensors Compute(const Isa& isa, const Case& c, const Allocate& allocate,
                const ThreadPool* pool = nullptr);

}  // namespace tiebreak::highway
