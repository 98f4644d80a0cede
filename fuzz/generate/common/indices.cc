#include "fuzz/generate/common/indices.h"

#include <algorithm>
#include <cmath>

#include "fuzz/generate/common/shapes.h"
#include "fuzz/generate/common/values.h"
#include "properties/judged_domain.h"
#include "reference/semantics/ravel.h"

namespace tiebreak::generate {
namespace {

std::span<int64_t> Numbers(const Tensor& dense) {
  return {reinterpret_cast<int64_t*>(dense.origin()), static_cast<size_t>(dense.size())};
}

bool MustBeUnique(const Context& in) {
  return (OpsUnder(Rule::kDuplicates).Has(in.op) && !in.Defines(Rule::kDuplicates)) ||
         ReadsEachOnce(in.domain, in.op);
}

// Just outside [-extent, extent), or where a narrowed index would land back inside.
int64_t DrawStray(Draw& draw, int64_t extent) {
  const int64_t inside = draw.Below(extent);
  const int64_t past = extent + std::min<int64_t>(draw.Below(8), INT64_MAX - extent);
  return draw.Pick<int64_t>({extent, extent, -extent - 1, past, INT64_MAX, INT64_MIN, INT32_MAX,
                             INT32_MIN, (int64_t{1} << 32) | inside});
}

// The first ones are those of IndexPattern.
enum class Mode : uint8_t {
  kUniform,
  kSorted,
  kSkewed,
  kUnique,
  kEdges,
  kLate,
  kSame,
  kFew,
  kUniqueButOne
};

Mode DrawMode(Context& in) {
  using enum Mode;
  if (MustBeUnique(in)) return kUnique;
  if (in.workload) return static_cast<Mode>(in.workload->indices);
  return in.indices.Weighted<Mode>({{kUniform, 5},
                                    {kUnique, 4},
                                    {kSame, 1},
                                    {kFew, 2},
                                    {kEdges, 3},
                                    {kUniqueButOne, 1},
                                    {kSorted, 2},
                                    {kSkewed, 1}});
}

// The position that lies this far, from 0 to 1, along `extent`.
int64_t Along(int64_t extent, double share) {
  return std::min(static_cast<int64_t>(share * static_cast<double>(extent)), extent - 1);
}

// Rising all the way, and staying at each position for about `run` indices.
void FillSorted(Draw& noise, std::span<int64_t> row, int64_t extent, int64_t run) {
  for (size_t i = 0; i < row.size(); ++i) {
    const double share =
        (static_cast<double>(i) + noise.Fraction()) / static_cast<double>(row.size());
    row[i] = i == 0 || noise.OneIn(run) ? Along(extent, share) : row[i - 1];
  }
}

// By Zipf's law: a few positions take most of the indices.
void FillSkewed(Draw& noise, std::span<int64_t> row, int64_t extent, bool mirrored) {
  const double octaves = std::log2(static_cast<double>(extent) + 1);
  for (int64_t& position : row) {
    const int64_t rank =
        Along(extent, (std::exp2(noise.Fraction() * octaves) - 1) / static_cast<double>(extent));
    position = mirrored ? extent - 1 - rank : rank;
  }
}

}  // namespace

Tensor DrawPositions(Context& in, int64_t lanes, int64_t count, int64_t extent) {
  using enum Mode;
  Draw& draw = in.indices;
  Tensor positions = Tensor::Zeros(DType::kI64, {lanes, count});
  if (extent == 0 || positions.size() == 0) return positions;
  const Mode mode = DrawMode(in);
  const auto run = in.plain() ? 1 : draw.Pick<int64_t>({1, 1, 4, 50, 3000});
  const bool mirrored = draw.OneIn(3);
  // Late indices walk down from the end, so they are unique where they must be.
  const bool late = in.workload && in.workload->indices == IndexPattern::kLate;
  const auto step = late ? extent - 1 : draw.Pick<int64_t>({1, extent - 1, CoprimeStep(extent)});
  const int64_t first = late ? extent - 1 : DrawPosition(draw, extent, -1);
  Draw noise = draw.Fork();
  for (int64_t lane = 0; lane < lanes; ++lane) {
    const std::span<int64_t> row = Numbers(positions).subspan(lane * count, count);
    if (mode == kSorted) FillSorted(noise, row, extent, std::min(run, count / 4));
    if (mode == kSkewed) FillSkewed(noise, row, extent, mirrored);
    if (mode == kSorted || mode == kSkewed) continue;
    int64_t walker = lane == 0 ? first : noise.Below(extent);
    for (int64_t& position : row) {
      if (mode == kUniform) {
        position = noise.Below(extent);
      } else if (mode == kEdges) {
        position = DrawPosition(noise, extent, -1);
      } else if (mode == kSame || mode == kFew) {
        position = std::max<int64_t>(walker - (mode == kFew ? noise.Below(3) : 0), 0);
      } else {
        position = walker;
        walker -= walker >= extent - step ? extent - step : -step;
      }
    }
    if (mode == kUniqueButOne) {
      const int64_t original = DrawPosition(noise, count, -1);
      row[DrawPosition(noise, count, original)] = row[original];
    }
  }
  return positions;
}

Tensor AsIndices(Context& in, const Tensor& positions, const Dims& extents) {
  Draw& draw = in.indices;
  const DType dtype = in.index_dtype;
  const int64_t lowest = Scalar::Lowest(dtype).ToInt();
  const int64_t highest = Scalar::Highest(dtype).ToInt();
  const bool negatives = in.Defines(Rule::kNegativeIndex) && (!in.workload || in.Unusual(draw, 2));
  const int64_t negative_one_in = negatives ? draw.Pick({0, 0, 0, 0, 1, 2, 2, 16}) : 0;
  const bool stray = draw.OneIn(24) && in.Defines(Rule::kOutOfRange) && positions.size() > 0;
  Draw noise = draw.Fork();

  const Tensor indices = Tensor::Uninitialized(dtype, {positions.size()});
  int64_t i = 0;
  for (int64_t index : Numbers(positions)) {
    const int64_t from_end = index - extents[extents.size() > 1 ? i % extents.size() : 0];
    if (negative_one_in > 0 && from_end >= lowest && noise.OneIn(negative_one_in)) index = from_end;
    indices.SetFlat(i++, Scalar::FromInt(dtype, index > highest ? index & highest : index));
  }
  if (stray) {
    const int64_t at = DrawPosition(draw, indices.size(), -1);
    const int64_t index = DrawStray(draw, extents[at % extents.size()]);
    if (index >= 0 || in.Defines(Rule::kNegativeIndex)) {
      indices.SetFlat(at, Scalar::FromInt(dtype, std::clamp(index, lowest, highest)));
    }
  }
  in.indices_may_repeat &= extents.size() <= 1 && !MustBeUnique(in);
  return indices.Reshaped(positions.shape());
}

Dims FittedToPlaces(const Context& in, Dims shape, int64_t places) {
  while (MustBeUnique(in) && ElementCount(shape) > std::max<int64_t>(places, 1)) {
    int64_t& longest = *std::ranges::max_element(shape);
    longest = std::max<int64_t>(places / (ElementCount(shape) / longest), 1);
  }
  return shape;
}

Tensor DrawIndices(Context& in, const Dims& shape, int64_t extent) {
  return AsIndices(in, DrawPositions(in, 1, ElementCount(shape), extent).Reshaped(shape), {extent});
}

Tensor DrawTuples(Context& in, const Dims& shape, const Dims& extents) {
  const int64_t total = ElementCount(extents);
  const Tensor tuples = Tensor::Zeros(DType::kI64, shape + Dims{extents.size()});
  if (total > 0 && tuples.size() > 0) {
    const Tensor offsets = DrawPositions(in, 1, ElementCount(shape), total);
    auto next = Numbers(tuples).begin();
    for (const int64_t offset : Numbers(offsets)) {
      next = std::ranges::copy(Unravel(offset, extents), next).out;
    }
  }
  return AsIndices(in, tuples, extents);
}

Tensor DrawElementIndices(Context& in, const Dims& x, int axis) {
  Dims shape = x.With(axis, 1);
  if (in.Unusual(in.extents, 5) && in.Defines(Rule::kSmallerIndices)) {
    for (int64_t& extent : shape) {
      if (extent > 1 && in.extents.OneIn(2)) extent = in.extents.Between(1, extent);
    }
  }
  const int64_t lanes = ElementCount(shape);
  shape[axis] = in.Unusual(in.extents, 4) ? x[axis] : DrawIndexShape(in, 1, lanes)[0];
  if (MustBeUnique(in)) shape[axis] = std::min(shape[axis], x[axis]);
  // Models pick whole vectors this way, by expanding each index along the later axes.
  const bool expanded = in.workload && axis + 1 < shape.size() && in.Unusual(in.layouts, 2);
  const Dims own =
      expanded ? shape.Sub(0, axis + 1) + Dims::Filled(shape.size() - axis - 1, 1) : shape;
  const Tensor positions = DrawPositions(in, ElementCount(own.With(axis, 1)), own[axis], x[axis]);
  const Tensor indices = AsIndices(in, SpreadRows(positions, own, {axis}).Reshaped(own), {x[axis]});
  return expanded ? indices.Expanded(shape) : indices;
}

}  // namespace tiebreak::generate
