// For operators that choose k elements of a row: k, and rows that make the choice hard.
#pragma once

#include <functional>

#include "fuzz/generate/common/context.h"
#include "fuzz/shrink/shrinker.h"

namespace tiebreak::generate {

// In [0, most]: an end, a small number, or one beside a power of two or a usual share of `most`.
int64_t DrawK(Context& in, int64_t most);
// The nearest value of a numeric attribute that the limits allow; if possible, no greater one.
int64_t AllowedNumber(const Domain& domain, Attr attr, int64_t wanted);

// At different places: all over the row, crowded into one block, or in one lane of each vector.
void PlantSpread(Draw& draw, const Tensor& row, int64_t count,
                 const std::function<Scalar(int64_t)>& value_of_rank);

// A [count, length] matrix, in whose rows the best `k` are hard to find and to put in order.
Tensor DrawContestedRows(Draw& draw, DType dtype, int64_t count, int64_t length, int64_t k,
                         Direction direction);

// Lowers a numeric attribute as far as the limits and the fault allow, but not below 1.
void ShrinkNumber(Shrinker& shrinker, Attr attr);

}  // namespace tiebreak::generate
