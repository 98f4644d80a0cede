// Every operator on Highway, exact under `strict`. They share no logic with the reference.
#pragma once

#include "targets/highway/microkernels.h"
#include "targets/highway/thread_pool.h"
#include "targets/kernel.h"

namespace tiebreak::highway {

// Throws InvalidCase, naming the cause, if the case has no answer. Only the reductions use a
// pool.
Tensor Compute(const Isa& isa, const Case& c, const Allocate& allocate,
               const ThreadPool* pool = nullptr);

// One file each. The operands' count, types and ranks have been checked.
Tensor Reduce(const Isa& isa, const Case& c, const Allocate& allocate, const ThreadPool* pool);
Tensor Gather(const Isa& isa, const Case& c, const Allocate& allocate);
Tensor ConvertOffsets(const Isa& isa, const Case& c, const Allocate& allocate);
Tensor Scatter(const Isa& isa, const Case& c, const Allocate& allocate);
Tensor Pool(const Isa& isa, const Case& c, const Allocate& allocate);
Tensor Loss(const Isa& isa, const Case& c, const Allocate& allocate);

}  // namespace tiebreak::highway
