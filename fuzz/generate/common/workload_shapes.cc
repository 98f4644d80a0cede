#include "fuzz/generate/common/workload_shapes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fuzz/generate/families.h"

namespace tiebreak::generate {
namespace {

// As a batch of sequences has them, the later extents being round.
Dims AsBatch(Draw& draw, int64_t total, int rank) {
  Dims extents = Dims::Filled(rank, 1);
  for (int axis = rank - 1; axis > 0; --axis) {
    const int64_t round = std::gcd(total, draw.Pick<int64_t>({512, 512, 64, 12, 210}));
    extents[axis] = round == 1 && draw.OneIn(2) ? total : round;
    total /= extents[axis];
  }
  if (rank > 0) extents[0] = total;
  return extents;
}

// As an image has them, as nearly equal as they can be.
Dims AsImage(int64_t total, int rank) {
  Dims extents;
  for (; rank > 0; --rank) {
    int64_t side = std::llround(std::pow(static_cast<double>(total), 1.0 / rank));
    while (total % side != 0) --side;
    extents.push_back(side);
    total /= side;
  }
  return extents;
}

// An embedding table has no axis before its rows, and a batch of one has.
bool IsTable(const Context& in) {
  const Sizes& sizes = in.workload->sizes;
  return UsageOf(in.op).counted == Counted::kIndices && sizes.inner > 1 && sizes.outer == 1;
}

}  // namespace

int DrawWorkloadRank(Context& in) {
  const Sizes& sizes = in.workload->sizes;
  const int64_t side = AsImage(sizes.inner, 2)[0];
  const bool image = UsageOf(in.op).counted != Counted::kIndices && sizes.inner >= 1024 &&
                     side * side * 4 >= sizes.inner;
  const int rank = (IsTable(in) ? 1 : 2) + (image ? 2 : sizes.inner > 1 ? 1 : 0);
  if (!in.Unusual(in.attrs, 2)) return rank;
  return rank + (sizes.outer == 1 && !IsTable(in) && in.attrs.OneIn(2) ? -1 : 1);
}

int WorkloadAxis(const Context& in, int rank) {
  if (in.workload->sizes.inner == 1 || rank < 2) return rank - 1;
  return IsTable(in) || rank == 2 ? 0 : rank < 5 ? 1 : 2;
}

Dims WithinExtents(const Context& in, Dims shape, int axis) {
  const Domain& domain = in.domain;
  if (!domain.LimitsExtents()) return shape;
  const Numbers lengths = domain.length.Over(1);
  const Numbers rows = domain.rows.Over(1);
  shape[axis] = lengths.RoundDown(std::min(shape[axis], in.most / rows.least()));
  const int64_t wanted = ElementCount(shape.Without(axis));
  int64_t left = rows.RoundDown(std::min(wanted, in.most / shape[axis]));
  if (left == wanted || shape.size() == 1) return shape;
  // The longest of the other axes takes up the change.
  int longest = axis == 0 ? 1 : 0;
  for (int other = 0; other < shape.size(); ++other) {
    if (other != axis && shape[other] > shape[longest]) longest = other;
  }
  for (int other = 0; other < shape.size(); ++other) {
    if (other == axis || other == longest) continue;
    shape[other] = std::gcd(shape[other], left);
    left /= shape[other];
  }
  return shape.With(longest, left);
}

Dims WorkloadShape(Context& in, int rank, int axis) {
  const Sizes& sizes = in.workload->sizes;
  const int64_t length = std::min(sizes.length, in.most);
  int64_t outer = std::min(sizes.outer, in.most / length);
  int64_t inner = std::min(sizes.inner, in.most / length / outer);
  if (axis == rank - 1) outer *= std::exchange(inner, 1);
  if (axis == 0) inner *= std::exchange(outer, 1);
  return WithinExtents(
      in, AsBatch(in.extents, outer, axis) + Dims{length} + AsImage(inner, rank - 1 - axis),
      ChoosesAxes(in.op) ? axis : rank - 1);
}

Dims WorkloadIndexShape(Context& in, int rank, int64_t each) {
  const int64_t most = in.most / std::max<int64_t>(each, 1);
  return AsBatch(in.extents, std::max<int64_t>(std::min(in.workload->sizes.count, most), 1), rank);
}

}  // namespace tiebreak::generate
