#include "targets/highway/column_plan.h"

namespace tiebreak::highway {
namespace {

constexpr int64_t kBatchBytes = 8192;
constexpr int64_t kDepthBytes = 4096;
constexpr int64_t kLeastDepth = 8;

// Neighbouring planes spill into each other's state, so a batch must take a single sweep.
bool IsBatched(const Search& search, const ColumnPlan& plan, int64_t steps) {
  return search.planes > 1 && plan.area * SizeOf(search.dtype) <= 2 * kBatchBytes &&
         steps <= MostSteps(1);
}

// The fold for which the steps and the merge cost least, in rough counts of instructions.
int64_t CheapestFold(const Search& search, const ColumnPlan& plan, bool prizes) {
  const auto cost = [&](int64_t fold) {
    const int64_t steps = hwy::DivCeil(search.length, fold);
    int64_t step = hwy::DivCeil(fold * plan.columns, plan.lanes);
    // Streams go in fours, and more than one four must store its state now and then.
    if (!IsBatched(search, plan, steps)) step = hwy::DivCeil(step, 4) * (step <= 4 ? 4 : 5);
    if (fold * plan.columns < plan.lanes && !plan.dense) step *= 8;  // Each load is a copy.
    const int64_t merge =
        fold * hwy::DivCeil(plan.columns, plan.lanes) * 3 / 2 + (prizes ? plan.columns + 8 : 4);
    return steps * step + (fold > 1 ? merge : 0);
  };
  int64_t best = 1;
  int64_t least = cost(best);
  for (const int64_t vectors : {1, 2, 4, 12}) {
    const int64_t fold =
        std::min({vectors * plan.lanes / plan.columns, search.length, int64_t{INT8_MAX}});
    if (fold < 2) continue;
    if (const int64_t rival = cost(fold); rival < least - least / 8) {
      best = fold;
      least = rival;
    }
  }
  return best;
}

void PlaceStreams(const Search& search, ColumnPlan& plan) {
  const int64_t last = std::max<int64_t>(plan.width - plan.lanes, 0);
  for (int64_t plane = 0; plane < plan.planes; plane += plan.each) {
    for (int64_t column = 0; column < plan.width; column += plan.lanes) {
      const int64_t left = std::min(column, last);
      plan.streams.Add(plane * search.plane_stride + left, plane * plan.width + left);
    }
  }
  plan.streams.RepeatLast();
  plan.streams.used = std::min((plan.each - 1) * plan.area + plan.width, plan.lanes);
}

void PlanPrefetches(const Search& search, ColumnPlan& plan) {
  const int64_t size = SizeOf(search.dtype);
  const int64_t vectors = hwy::DivCeil(plan.width, plan.lanes);
  const int64_t pitch = (plan.forward ? plan.fold : -plan.fold) * search.stride;
  // Even cached rows are worth a prefetch if two sweeps of them fit in the first-level cache.
  const bool near = plan.depth < plan.steps && plan.depth * std::abs(pitch) * size <= kBatchBytes;
  if (!near && search.planes * plan.area * size <= kCachedBytes) return;
  const int64_t ahead = plan.lead * pitch;
  plan.to_later_steps = near ? Prefetches::InOrder(ahead, ahead, vectors, plan.lead)
                             : Prefetches{ahead, pitch, 4 * plan.lanes};
  if (plan.planes == 1) {
    const int64_t next = plan.columns < search.count ? plan.columns : search.plane_stride;
    plan.to_next_batch = {next, pitch, 4 * plan.lanes};
  } else if (plan.dense) {
    plan.to_next_batch =
        Prefetches::InOrder(plan.planes * plan.area, plan.each * plan.area, vectors, plan.steps);
  }
}

}  // namespace

ColumnPlan::ColumnPlan(const Search& search, int64_t vector_lanes, bool prizes)
    : lanes(vector_lanes),
      forward(search.tie == Tie::kFirst),
      area(search.length * search.count),
      dense(search.stride == search.count && (search.planes == 1 || search.plane_stride == area)) {
  const int64_t size = SizeOf(search.dtype);
  const int64_t most_columns = std::min(kStateBytes / size, Streams::kMost * lanes);
  const int64_t strips = hwy::DivCeil(search.count, most_columns);
  columns = std::min(hwy::DivCeil(search.count, strips * lanes) * lanes, search.count);
  if (dense && columns < lanes) each = std::min((lanes - columns) / area + 1, search.planes);
  if (each == 1 && search.stride == columns) fold = CheapestFold(search, *this, prizes);
  width = fold * columns;
  steps = hwy::DivCeil(search.length, fold);
  last_row = search.length - fold;
  const int64_t vectors = hwy::DivCeil(width, lanes);
  lead = std::max(kDepthBytes / std::max<int64_t>(fold * search.stride * size, 1), kLeastDepth);
  depth = vectors <= 4 ? steps : lead;
  if (IsBatched(search, *this, steps)) {
    const int64_t wanted = hwy::DivCeil(kBatchBytes, 4 * each * area * size) * 4;
    const int64_t most =
        std::min({wanted, Streams::kMost / vectors, most_columns / (each * width)});
    const int64_t units = search.planes / each;
    planes = hwy::DivCeil(units, hwy::DivCeil(units, most)) * each;
    depth = steps;
  }
  PlaceStreams(search, *this);
  PlanPrefetches(search, *this);
}

}  // namespace tiebreak::highway
