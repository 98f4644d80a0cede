// Finding the winner of every subspan of a strided tensor, without copying it.
//
// Vectors run along whichever axis is contiguous: rows if it is reduced, columns if it is kept.
// One reduced axis, the run, goes to the microkernel. Winners along any other reduced axes are
// merged here by key and then by local offset, so the order of the visits does not matter.
#pragma once

#include <cstdint>
#include <functional>

#include "targets/highway/grid.h"
#include "targets/highway/microkernels.h"
#include "targets/highway/thread_pool.h"

namespace tiebreak::highway {

// Where to put the answers, each in the row-major order of the subspans. Set one of the three.
struct Answers {
  std::byte* values = nullptr;
  int64_t* locals = nullptr;
  // Takes the local offsets, which it may overwrite, for subspans `first`, `first + step` and so
  // on.
  std::function<void(int64_t first, int64_t step, int64_t count, int64_t* locals)> take;
};

// `x` must not be empty.
void FindWinners(const Isa& isa, const Tensor& x, AxisMask reduced, Direction direction, Tie tie,
                 const Answers& answers);

// The same answers, with the work shared by `pool` if there is one and `x` is large enough.
void ShareSearch(const ThreadPool* pool, const Isa& isa, const Tensor& x, AxisMask reduced,
                 Direction direction, Tie tie, const Answers& answers);

}  // namespace tiebreak::highway
