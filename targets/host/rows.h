// Lifts a kernel over one contiguous row to a reduction over any axes of any tensor.
#pragma once

#include <cstddef>
#include <functional>

#include "targets/domain/domain.h"
#include "targets/kernel.h"

namespace tiebreak {

// Reduces a contiguous row that is not empty. `result` takes an int64_t position for argmax and
// argmin, and an element otherwise.
using RowKernel = std::function<void(const Tensor& row, std::byte* result)>;

inline bool LiftsFromRows(Op op) { return Info(op).family == Family::kReduce; }
inline bool NeedsAlignedRows(const Domain& domain) {
  return domain.aligned || domain.memory.alignment > 1;
}
inline AttrSet LiftedAttrs() { return {Attr::kAxes, Attr::kKeepdims}; }

// Contiguous rows are passed where they lie. Any other is copied into scratch from `allocate`, and
// so is each of several rows that must start `aligned`.
Tensor ReduceRows(const Case& c, const Allocate& allocate, const RowKernel& kernel,
                  bool aligned = false);

}  // namespace tiebreak
