// scatter, scatter_elements and scatter_nd.
#include "fuzz/generate/common/indices.h"
#include "fuzz/generate/common/limited.h"
#include "fuzz/generate/common/shapes.h"
#include "fuzz/generate/common/values.h"
#include "fuzz/generate/common/workload_shapes.h"
#include "fuzz/generate/families.h"
#include "fuzz/shrink/attrs.h"
#include "fuzz/shrink/layout.h"

namespace tiebreak::generate {
namespace {

Case WithOperands(Context& in, const ScatterAttrs& attrs, const Dims& shape, const Tensor& indices,
                  const Dims& updates) {
  // Exact arithmetic leaves a lost update nowhere to hide, in whatever order they are applied.
  const bool arithmetic = attrs.reduction == Reduction::kAdd || attrs.reduction == Reduction::kMul;
  const bool exact =
      in.workload && arithmetic ? !in.Unusual(in.values, 3) : in.values.OneIn(arithmetic ? 2 : 5);
  const int64_t least = in.values.Pick({1, -2});
  const auto operand = [&](Draw& draw, const Dims& extents) {
    return exact ? DrawIntegers(draw, in.dtype, extents, least, 3)
                 : DrawPayload(draw, in.dtype, extents);
  };
  return {in.op, attrs, {operand(in.values, shape), indices, operand(in.updates, updates)}};
}

// Gives each update a place of its own. Nothing, if x would have to grow by much.
std::optional<Case> WithUpdatesApart(Case c) {
  constexpr int64_t kMostGrowth = 4;
  constexpr int64_t kUnlikeUpdates = 99;  // In the new places, so that a lost update shows.
  if (c.x().rank() == 0 || c.x().size() == 0) return std::nullopt;
  const Tensor old = c.inputs[1];
  const bool tuples = c.op == Op::kScatterNd;
  const int64_t axis = tuples ? 0 : NormalAxis(c.attrs.As<ScatterAttrs>().axis, c.x().rank());
  const int64_t width = tuples ? old.shape().back() : 1;
  if (width == 0) return std::nullopt;
  const bool elements = c.op == Op::kScatterElements;
  const Tensor indices = Tensor::Zeros(old.dtype(), old.shape());
  for (int64_t i = 0; const Dims& at : Coordinates(old.shape())) {
    if (i % width == 0)
      indices.Set(at, Scalar::FromInt(old.dtype(), elements ? at[axis] : i / width));
    ++i;
  }
  const int64_t places = elements ? old.shape()[axis] : old.size() / width;
  const int64_t extent = c.x().shape()[axis];
  if (c.x().size() / extent * places > kMostGrowth * c.ElementTotal()) return std::nullopt;
  const Tensor x = Tensor::Uninitialized(c.x().dtype(), c.x().shape().With(axis, places));
  for (const Dims& at : Coordinates(x.shape()))
    x.Set(at, at[axis] < extent ? c.x().At(at) : Scalar::FromInt(x.dtype(), kUnlikeUpdates));
  c.inputs[0] = InLayoutOf(c.x(), x);
  c.inputs[1] = InLayoutOf(old, indices);
  return Identical(c.inputs[1], indices) ? std::optional(c) : std::nullopt;
}

// The indices stand in the place of `axis` among the axes of the updates.
Structure SliceStructure(const Case& c, int axis) {
  constexpr int64_t kNone = Link::kNone;
  const int listed = c.inputs[1].rank();
  Structure structure{c.x().shape(), {}, Addressing{1, {axis}}};
  for (int i = 0; i < listed; ++i) structure.links.push_back({{kNone, i, axis + i}});
  for (int i = 0; i < c.x().rank(); ++i)
    structure.links.push_back({{i, kNone, i == axis ? kNone : i < axis ? i : i + listed - 1}, i});
  return structure;
}

class ScatterFamily : public Generator {
 public:
  Case Generate(Context& in) const override {
    ScatterAttrs attrs;
    if (in.Takes(Attr::kReduction)) {
      // Add is the reduction that libraries give threaded and sorted paths of its own.
      attrs.reduction = in.attrs.OneIn(in.workload ? 2 : 4) || in.plain()
                            ? Reduction::kAdd
                            : in.attrs.Pick(EnumSet<Reduction>::All());
    }
    attrs = Restricted(in, attrs);
    if (in.op != Op::kScatterNd) {
      const int rank = DrawRank(in, 1);
      int axis = 0;
      attrs.axis = DrawAxisAttr(in, rank, axis);
      const Dims shape = DrawShape(in, rank, {axis});
      if (in.op == Op::kScatterElements) {
        const Tensor indices = DrawElementIndices(in, shape, axis);
        return WithOperands(in, attrs, shape, indices, indices.shape());
      }
      const int listed = std::min(DrawListRank(in), kMaxRank + 1 - rank);
      const Dims list = FittedToPlaces(
          in, DrawIndexShape(in, listed, ElementCount(shape.Without(axis))), shape[axis]);
      return WithOperands(in, attrs, shape, DrawIndices(in, list, shape[axis]),
                          shape.Sub(0, axis) + list + shape.From(axis + 1));
    }
    const int rank = DrawRank(in, 0);
    const auto length =
        static_cast<int>(in.workload && rank > 0           ? WorkloadAxis(in, rank) + 1
                         : rank == 0 || in.attrs.OneIn(10) ? 0
                                                           : in.attrs.Between(1, rank));
    const Dims shape = DrawShape(in, rank, Dims::Iota(length));
    const Dims slice = shape.From(length);
    const int tuple_rank = std::min(DrawListRank(in, 1), kMaxRank - slice.size());
    const Dims tuples = FittedToPlaces(
        in, DrawIndexShape(in, tuple_rank, std::max<int64_t>(ElementCount(slice), length)),
        ElementCount(shape.Sub(0, length)));
    return WithOperands(in, attrs, shape, DrawTuples(in, tuples, shape.Sub(0, length)),
                        tuples + slice);
  }

  // Messages of graph networks, gradients of embeddings, and writes into a batch of rows.
  Usage UsageOf(Op op) const override {
    constexpr int64_t kBatch = Usage::kBatch;
    Usage usage{.counted = Counted::kIndices,
                .has_value_patterns = false,
                .has_index_patterns = true,
                .cost = {4, 0, 25}};
    usage.models = {{1, 169'343, 128, kBatch}, {1, 19'717, 64, kBatch}, {1, 2708, 16, kBatch},
                    {1, 10'000, 128, kBatch},  {1, 512, 768, kBatch},   {1, 64, 4096, kBatch}};
    if (op == Op::kScatterElements)
      usage.models.insert(usage.models.end(),
                          {{kBatch, 32'000, 1, 50}, {kBatch, 151'936, 1, 50}, {kBatch, 256, 1, 8}});
    return usage;
  }

  Structure StructureOf(const Case& c) const override {
    const int rank = c.x().rank();
    if (c.op != Op::kScatterNd) {
      const int axis = NormalAxis(c.attrs.As<ScatterAttrs>().axis, rank);
      return c.op == Op::kScatter ? SliceStructure(c, axis) : IndexedAlongAxis(c, axis);
    }
    constexpr int64_t kNone = Link::kNone;
    const int list_rank = c.inputs[1].rank() - 1;
    const auto length = static_cast<int>(c.inputs[1].shape().back());
    Structure structure{c.x().shape(), {}, Addressing{1, Dims::Iota(length), true}};
    for (int axis = 0; axis < list_rank; ++axis) structure.links.push_back({{kNone, axis, axis}});
    for (int axis = 0; axis < rank; ++axis) {
      structure.links.push_back(
          {{axis, kNone, axis < length ? kNone : axis - length + list_rank}, axis});
    }
    return structure;
  }

  void ShrinkAttrs(Shrinker& shrinker) const override {
    using enum Reduction;
    // One fault often breaks several reductions.
    for (const Reduction simpler : {kNone, kAdd, kMul, kMax}) {
      TryAttrs<ScatterAttrs>(
          shrinker,
          [&](ScatterAttrs& attrs) { attrs.reduction = std::min(attrs.reduction, simpler); },
          {Trait::kAdd, Trait::kMul, Trait::kMax});
    }
    ShrinkAxes(shrinker);
  }
  void ShrinkExtents(Shrinker& shrinker) const override {
    if (shrinker.best().op == Op::kScatterElements) FlattenAlongAxis(shrinker);
    // An empty tuple names all of x, as a 0 does on a new axis of extent 1.
    Case c = shrinker.best();
    const Dims list = c.inputs[1].shape();
    if (c.op != Op::kScatterNd || list.back() != 0 || c.x().rank() == kMaxRank) return;
    c.inputs[0] = c.x().Reshaped(Dims{1} + c.x().shape());
    c.inputs[1] = Tensor::Zeros(c.inputs[1].dtype(), list.With(list.size() - 1, 1));
    shrinker.Try(c, {Trait::kDuplicates, Trait::kMatrix});
  }
  // The smallest x makes updates collide whether or not the fault needs that.
  void ShrinkIndices(Shrinker& shrinker) const override {
    if (!shrinker.traits().Has(Trait::kDuplicates) || shrinker.large()) return;
    if (const std::optional<Case> apart = WithUpdatesApart(shrinker.best())) shrinker.Try(*apart);
  }
  std::optional<Case> Without(const Case& c, Trait trait) const override {
    return trait == Trait::kDuplicates ? WithUpdatesApart(c) : std::nullopt;
  }
};

}  // namespace

const Generator& ScatterGenerator() {
  static const ScatterFamily kFamily;
  return kFamily;
}

}  // namespace tiebreak::generate
