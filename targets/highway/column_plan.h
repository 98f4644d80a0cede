// How searches down columns lie in vectors. A batch of small planes, or a strip of a wide one, is
// swept together. All batches have one shape, so the last may overlap the one before it.
//
// A few dense columns would leave most lanes idle. If the planes are tiny, a vector then reaches
// across several. If they are long, some rows are folded into one wider row, and each column's
// candidates are merged at the end.
#pragma once

#include "targets/highway/microkernels.h"
#include "targets/highway/sweep.h"

namespace tiebreak::highway {

struct ColumnPlan {
  // A search for winners, with `prizes`, merges more slowly than one for values.
  ColumnPlan(const Search& search, int64_t vector_lanes, bool prizes);

  // The first row of a step.
  int64_t RowOf(int64_t step) const {
    const int64_t passed = std::min(step * fold, last_row);
    return forward ? passed : last_row - passed;
  }

  int64_t lanes;
  bool forward;
  int64_t area;        // Of a plane.
  bool dense;          // Whether the planes fill their memory.
  int64_t columns;     // Of a strip.
  int64_t planes = 1;  // Of a batch.
  int64_t each = 1;    // The planes that share a vector.
  int64_t fold = 1;    // The rows of a step.
  int64_t width;       // Of a folded row.
  int64_t steps;
  int64_t last_row;  // At which a step may start.
  int64_t lead;      // The steps by which a prefetch is early.
  int64_t depth;     // The steps of one sweep.
  Prefetches to_later_steps;
  Prefetches to_next_batch;
  Streams streams;
};

}  // namespace tiebreak::highway
