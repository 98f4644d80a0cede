// Each family's kernel, or null if it has none. The operands' count, types and ranks have been
// checked.
#pragma once

#include "targets/highway/microkernels.h"
#include "targets/highway/thread_pool.h"
#include "targets/kernel.h"

namespace tiebreak::highway {

Tensors Reduce(const Isa& isa, const Case& c, const Allocate& allocate, const ThreadPool* pool);
Tensor Gather(const Isa& isa, const Case& c, const Allocate& allocate);
Tensor ConvertOffsets(const Isa& isa, const Case& c, const Allocate& allocate);
Tensor Scatter(const Isa& isa, const Case& c, const Allocate& allocate);
Tensors Pool(const Isa& isa, const Case& c, const Allocate& allocate);
Tensor Loss(const Isa& isa, const Case& c, const Allocate& allocate);
Tensors Select(const Isa& isa, const Case& c, const Allocate& allocate, const ThreadPool* pool);
Tensors Accumulate(const Isa& isa, const Case& c, const Allocate& allocate);
Tensors Route(const Isa& isa, const Case& c, const Allocate& allocate);
Tensor SearchSorted(const Isa& isa, const Case& c, const Allocate& allocate);
Tensor CrossEntropy(const Isa& isa, const Case& c, const Allocate& allocate);
Tensor Filter(const Isa& isa, const Case& c, const Allocate& allocate);
Tensors AlignBlocks(const Isa& isa, const Case& c, const Allocate& allocate);

using FamilyKernel = Tensors (*)(const Isa&, const Case&, const Allocate&, const ThreadPool*);

// Adapts a kernel that has no use for threads, and perhaps only one result.
template <auto kKernel>
Tensors Unthreaded(const Isa& isa, const Case& c, const Allocate& allocate, const ThreadPool*) {
  return Tensors{kKernel(isa, c, allocate)};
}

inline constexpr FamilyTable<FamilyKernel> kKernels({
    {Family::kReduce, Reduce},
    {Family::kGather, Unthreaded<Gather>},
    {Family::kOffsets, Unthreaded<ConvertOffsets>},
    {Family::kScatter, Unthreaded<Scatter>},
    {Family::kPool, Unthreaded<Pool>},
    {Family::kLoss, Unthreaded<Loss>},
    {Family::kScan, Unthreaded<Accumulate>},
    {Family::kSelect, Select},
    {Family::kRoute, Unthreaded<Route>},
    {Family::kSearch, Unthreaded<SearchSorted>},
    {Family::kEntropy, Unthreaded<CrossEntropy>},
    {Family::kFilter, Unthreaded<Filter>},
    {Family::kAlign, Unthreaded<AlignBlocks>},
});

}  // namespace tiebreak::highway
