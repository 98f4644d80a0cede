// flip, gather, gather_elements, gather_nd and gather_offsets.
#include "fuzz/generate/common/indices.h"
#include "fuzz/generate/common/limited.h"
#include "fuzz/generate/common/malformed.h"
#include "fuzz/generate/common/shapes.h"
#include "fuzz/generate/common/values.h"
#include "fuzz/generate/common/workload_shapes.h"
#include "fuzz/generate/families.h"
#include "fuzz/shrink/attrs.h"
#include "fuzz/shrink/elements.h"
#include "reference/semantics/evaluation.h"

namespace tiebreak::generate {
namespace {

// The call with its data; the indices are still to be added.
Case WithData(Context& in, const GatherAttrs& attrs, const Dims& shape) {
  return {in.op, attrs, {DrawPayload(in.values, in.dtype, shape)}};
}

Case Flip(Context& in) {
  const int rank = DrawRank(in, in.domain.one_axis ? 1 : 0);
  Dims axes;
  const GatherAttrs attrs{.axes = DrawAxesAttr(in, rank, axes)};
  return WithData(in, attrs, DrawShape(in, rank, axes));
}

Case AlongAxis(Context& in) {
  const int rank = DrawRank(in, 1);
  int axis = 0;
  const GatherAttrs attrs{.axis = DrawAxisAttr(in, rank, axis)};
  const Dims shape = DrawShape(in, rank, {axis});
  Case c = WithData(in, attrs, shape);
  if (in.op == Op::kGatherElements) {
    c.inputs.push_back(DrawElementIndices(in, shape, axis));
    return c;
  }
  const int index_rank = std::min(DrawListRank(in), kMaxRank + 1 - rank);
  const Dims indices = DrawIndexShape(in, index_rank, ElementCount(shape.Without(axis)));
  c.inputs.push_back(DrawIndices(in, FittedToPlaces(in, indices, shape[axis]), shape[axis]));
  return c;
}

Case GatherNd(Context& in) {
  const int rank = DrawRank(in, 1);
  const int64_t wanted = !in.Takes(Attr::kBatchDims) ? 0
                         : in.workload               ? WorkloadAxis(in, rank)
                         : in.attrs.OneIn(3)         ? in.attrs.Below(rank)
                                                     : 0;
  const auto batch = static_cast<int>(Restricted(in, GatherAttrs{.batch_dims = wanted}).batch_dims);
  Require(batch >= 0 && batch < rank, "batch_dims is ", batch, " for data of rank ", rank);
  const auto length = static_cast<int>(in.workload ? std::max(WorkloadAxis(in, rank) - batch, 0) + 1
                                       : in.attrs.OneIn(12) ? 0
                                                            : in.attrs.Between(1, rank - batch));
  const Dims shape = DrawShape(in, rank, Dims::Iota(rank).Sub(batch, batch + length));
  Case c = WithData(in, {.batch_dims = batch}, shape);
  const int64_t each = ElementCount(shape.Sub(0, batch)) *
                       std::max<int64_t>(ElementCount(shape.From(batch + length)), length);
  const int tuple_rank = std::min(DrawListRank(in, batch + 1), kMaxRank - 1 - batch);
  const Dims indexed = shape.Sub(batch, batch + length);
  const Dims tuples =
      FittedToPlaces(in, DrawIndexShape(in, tuple_rank, each), ElementCount(indexed));
  c.inputs.push_back(DrawTuples(in, shape.Sub(0, batch) + tuples, indexed));
  return c;
}

Case GatherOffsets(Context& in) {
  const int rank = DrawRank(in, 0);
  const IndexForm drawn =
      in.Takes(Attr::kIndex) && in.Unusual(in.attrs, 2) ? IndexForm::kGlobal : IndexForm::kLocal;
  const bool global = Restricted(in, GatherAttrs{.index = drawn}).index == IndexForm::kGlobal;
  const Dims axes = DrawAxes(in, rank);
  const Dims shape = DrawShape(in, rank, axes);
  Case c = WithData(in, {.index = global ? IndexForm::kGlobal : IndexForm::kLocal}, shape);
  c.inputs.push_back(global ? DrawIndices(in, DrawIndexShape(in, DrawListRank(in), 1), c.x().size())
                            : DrawIndices(in, OffsetsShape(in, shape, axes), CountOn(shape, axes)));
  return c;
}

class GatherFamily : public Generator {
 public:
  Case Generate(Context& in) const override {
    switch (in.op) {
      case Op::kFlip:
        return Flip(in);
      case Op::kGatherNd:
        return GatherNd(in);
      case Op::kGatherOffsets:
        return GatherOffsets(in);
      default:
        return AlongAxis(in);
    }
  }

  bool Malform(Draw& draw, Attr attr, Case& c) const override {
    if (attr != Attr::kBatchDims) return false;
    c.attrs.As<GatherAttrs>().batch_dims = DrawBadAxis(draw, c.x().rank());
    return true;
  }

  // Embedding tables, and picks from a batch of rows.
  Usage UsageOf(Op op) const override {
    constexpr int64_t kBatch = Usage::kBatch;
    if (op == Op::kFlip)
      return {.has_value_patterns = false,
              .models = {{kBatch, 224, 224}, {kBatch, 512, 768}},
              .cost = {6, 0}};
    Usage usage{.counted = Counted::kIndices,
                .has_value_patterns = false,
                .has_index_patterns = true,
                .cost = {3, 0, 8}};
    if (op != Op::kGather && op != Op::kGatherNd) {
      usage.models = {{kBatch, 32'000, 1, 1},
                      {kBatch, 50'257, 1, 50},
                      {kBatch, 151'936, 1, 50},
                      {kBatch, 256, 1, 8},
                      {kBatch, 8400, 84, 300}};
      return usage;
    }
    usage.models = {
        {1, 30'522, 768, kBatch},  {1, 50'257, 256, kBatch},   {1, 100'000, 128, kBatch},
        {1, 169'343, 128, kBatch}, {1, 1'000'000, 16, kBatch}, {1, 100'000, 64, kBatch},
        {1, 100'000, 16, kBatch},  {1, 8192, 256, kBatch},     {1, 512, 768, kBatch},
        {1, 2048, 1024, kBatch},   {1, 256, 4096, kBatch},     {1, 64, 14'336, kBatch},
        {kBatch, 512, 768, 20}};
    return usage;
  }

  bool FitToAxis(Case& c, int64_t most) const override {
    if (c.op == Op::kFlip) return true;
    const int64_t extent = c.x().shape()[NormalAxis(c.attrs.As<GatherAttrs>().axis, c.x().rank())];
    Tensor& indices = c.inputs[1];
    if (extent == 0 || (c.op == Op::kGather && c.x().size() / extent * indices.size() >
                                                   std::min(most, 4 * c.ElementTotal())))
      return false;
    indices = Mapped(indices, indices.dtype(), [&](Scalar index) {
      return Scalar::FromInt(index.dtype, index.ToInt() % extent);
    });
    return true;
  }

  Structure StructureOf(const Case& c) const override {
    const auto& attrs = c.attrs.As<GatherAttrs>();
    const Dims all = Dims::Iota(c.x().rank());
    switch (c.op) {
      case Op::kFlip:
        return MatchingAxes(c, c.x().shape());
      case Op::kGather:
        return IndexedFreely(c, {1, {NormalAxis(attrs.axis, all.size())}});
      case Op::kGatherElements:
        return IndexedAlongAxis(c, NormalAxis(attrs.axis, all.size()));
      case Op::kGatherNd: {
        const auto batch = static_cast<int>(attrs.batch_dims);
        const auto length = static_cast<int>(c.inputs[1].shape().back());
        return IndexedFreely(c, {1, all.Sub(batch, batch + length), true}, batch);
      }
      default:
        return attrs.index == IndexForm::kGlobal ? IndexedFreely(c, {1, all}) : IndexedBySubspan(c);
    }
  }

  void ForgetAxis(Attrs& attrs, int axis) const override {
    int64_t& batch_dims = attrs.As<GatherAttrs>().batch_dims;
    if (axis < batch_dims) --batch_dims;
  }

  void ShrinkAttrs(Shrinker& shrinker) const override {
    TryDefaults(shrinker, &GatherAttrs::index);
    ShrinkAxes(shrinker);
  }
  void ShrinkExtents(Shrinker& shrinker) const override {
    if (shrinker.best().op == Op::kGatherElements) FlattenAlongAxis(shrinker);
  }
};

}  // namespace

const Generator& GatherGenerator() {
  static const GatherFamily kFamily;
  return kFamily;
}

}  // namespace tiebreak::generate
