// The reductions.
#include "reference/semantics/reduce.h"
#include "fuzz/generate/common/limited.h"
#include "fuzz/generate/common/model_rows.h"
#include "fuzz/generate/common/shapes.h"
#include "fuzz/generate/families.h"
#include "fuzz/shrink/attrs.h"
#include "reference/semantics/order.h"

namespace tiebreak::generate {
namespace {

// A reduction as one row, or as rows or columns of a matrix.
void Regroup(Shrinker& shrinker) {
  const Case c = shrinker.best();
  if (c.x().rank() < 2) return;
  const Dims axes = ReducedAxes(c);
  const auto attempt = [&](Tensor x, int64_t axis) {
    x.set_placement(c.x().placement());
    return shrinker.TryEdit([&](Case& regrouped) {
      regrouped.inputs = {x};
      regrouped.attrs.As<ReduceAttrs>().axes = Dims{axis};
    });
  };
  if (attempt(c.x().Reshaped({c.x().size()}), 0) || (c.x().rank() == 2 && axes.size() == 1)) return;
  Dims order = Dims::Iota(c.x().rank());
  std::ranges::stable_sort(order, {}, [&](int64_t axis) { return axes.Has(axis); });
  const Subspans spans = Subspans::Over(c.x().shape(), axes);
  const Tensor rows = c.x().Transposed(order).Reshaped({spans.count(), spans.length()});
  if (!attempt(rows, 1)) attempt(rows.Transposed({1, 0}).RowMajorCopy(), 0);
}

// Where a fault needs many rows, they can usually all be the same one.
void RepeatOneRow(Shrinker& shrinker) {
  const Case c = shrinker.best();
  if (c.x().rank() != 2 || c.x().size() == 0) return;
  if (!c.attrs.axes() || c.attrs.axes()->size() != 1) return;
  const int64_t kept = (*c.attrs.axes())[0] % 2 == 0 ? 1 : 0;
  for (const int64_t row : {c.x().shape()[kept] - 1, int64_t{0}}) {
    const Tensor one = c.x().Slice(Dims{0, 0}.With(kept, row), c.x().shape().With(kept, 1));
    const Tensor repeated(one.dtype(), c.x().shape(), one.strides().With(kept, 0), one.origin());
    if (Identical(repeated, c.x())) return;
    Tensor laid = repeated.CopyWithStrides(c.x().strides());
    laid.set_placement(c.x().placement());
    if (shrinker.TryEdit([&](Case& edited) { edited.inputs = {laid}; })) return;
  }
}

class ReduceFamily : public Generator {
 public:
  Case Generate(Context& in) const override {
    Case c(in.op);
    auto& attrs = c.attrs.As<ReduceAttrs>();
    const int rank = DrawRank(in, in.domain.one_axis ? 1 : 0);
    Dims axes;
    attrs.axes = DrawAxesAttr(in, rank, axes);
    attrs.keepdims = in.Takes(Attr::kKeepdims) && in.Unusual(in.attrs, 3);
    if (HasIndices(in.op)) {
      if (in.Takes(Attr::kTie) && in.Unusual(in.attrs, 3)) attrs.tie = Tie::kLast;
      if (in.Takes(Attr::kIndex) && in.Unusual(in.attrs, 3))
        attrs.index = in.attrs.Pick({IndexForm::kGlobal, IndexForm::kCoords});
      if (in.Takes(Attr::kIndexDType)) attrs.index_dtype = in.index_dtype;
    }
    attrs = Restricted(in, attrs);
    const Dims shape = DrawShape(in, rank, axes);
    const int64_t count = ElementCount(ReducedShape(shape, axes, attrs.keepdims));
    const int64_t length = CountOn(shape, axes);
    if (attrs.index == IndexForm::kCoords && count * axes.size() > in.limit) {
      attrs.index = IndexForm::kGlobal;
    }
    c.inputs = {SpreadRows(DrawData(in, count, length, DirectionOf(in.op)), shape, axes)};
    return c;
  }

  // Decoding, speech, detection, classification and segmentation.
  Usage UsageOf(Op) const override {
    constexpr int64_t kBatch = Usage::kBatch;
    std::vector<Sizes> models = LogitModels();
    models.insert(models.end(), {{kBatch, 32},
                                 {kBatch, 32},
                                 {kBatch, 1000},
                                 {kBatch, 80},
                                 {kBatch, 80, 8400},
                                 {kBatch, 21, 270'400},
                                 {kBatch, 21, 16'384},
                                 {kBatch, 19, 65'536},
                                 {kBatch, 150, 4096},
                                 {kBatch, 197, 768}});
    return {.models = models, .vast = true};
  }

  int64_t Farthest(const Case& c, const Tensors& answer) const override {
    if (HasIndices(c.op)) return Generator::Farthest(c, answer);
    return Winner(ReducedSubspans(c).Of(c.x(), 0), {DirectionOf(c.op)}, Tie::kFirst);
  }

  Structure StructureOf(const Case& c) const override { return MatchingAxes(c, c.x().shape()); }
  Preference PreferenceOf(const Case& c) const override {
    return {DirectionOf(c.op), c.attrs.As<ReduceAttrs>().tie};
  }

  void ShrinkAttrs(Shrinker& shrinker) const override {
    TryDefaults(shrinker, &ReduceAttrs::keepdims, &ReduceAttrs::tie, &ReduceAttrs::index,
                &ReduceAttrs::index_dtype);
    // One fault often breaks both wider index forms.
    TryAttrs<ReduceAttrs>(shrinker, [](ReduceAttrs& attrs) {
      attrs.index = std::min(attrs.index, IndexForm::kGlobal);
    });
    ShrinkAxes(shrinker);
  }
  void ShrinkExtents(Shrinker& shrinker) const override { Regroup(shrinker); }
  void ShrinkValues(Shrinker& shrinker) const override {
    if (shrinker.best().ElementTotal() > 64) RepeatOneRow(shrinker);
  }
};

}  // namespace

const Generator& ReduceGenerator() {
  static const ReduceFamily kFamily;
  return kFamily;
}

}  // namespace tiebreak::generate
