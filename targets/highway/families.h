// Each family's kernel, or null if it has none. The operands' count, types and ranks have been
// checked.
#pragma once

#include "targets/highway/microkernels.h"
#include "targets/highway/thread_pool.h"
#include "targets/kernel.h"

namespace tiebreak::highway {

Tensor Reduce(const Isa& isa, const Case& c, const Allocate& allocate, const ThreadPool* pool);
Tensor Gather(const Isa& isa, const Case& c, const Allocate& allocate);
Tensor ConvertOffsets(const Isa& isa, const Case& c, const Allocate& allocate);
Tensor Scatter(const Isa& isa, const Case& c, const Allocate& allocate);
Tensor Pool(const Isa& isa, const Case& c, const Allocate& allocate);
Tensor Loss(const Isa& isa, const Case& c, const Allocate& allocate);

using FamilyKernel = Tensors (*)(const Isa&, const Case&, const Allocate&, const ThreadPool*);

// Adapts a kernel that has one result, and perhaps no use for threads.
template <auto kKernel>
Tensors Single(const Isa& isa, const Case& c, const Allocate& allocate, const ThreadPool* pool) {
  if constexpr (requires { kKernel(isa, c, allocate, pool); }) {
    return {kKernel(isa, c, allocate, pool)};
  } else {
    return {kKernel(isa, c, allocate)};
  }
}

inline constexpr FamilyTable<FamilyKernel> kKernels({
    {Family::kReduce, Single<Reduce>},
    {Family::kGather, Single<Gather>},
    {Family::kOffsets, Single<ConvertOffsets>},
    {Family::kScatter, Single<Scatter>},
    {Family::kPool, Single<Pool>},
    {Family::kLoss, Single<Loss>},
    {Family::kScan, nullptr},
});

}  // namespace tiebreak::highway
