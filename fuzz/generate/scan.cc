// cummax and cummin.
#include "reference/semantics/scan.h"

#include "fuzz/generate/common/limited.h"
#include "fuzz/generate/common/model_rows.h"
#include "fuzz/generate/common/shapes.h"
#include "fuzz/generate/families.h"
#include "fuzz/shrink/attrs.h"

namespace tiebreak::generate {
namespace {

class ScanFamily : public Generator {
 public:
  Case Generate(Context& in) const override {
    ScanAttrs attrs;
    const int rank = DrawRank(in, 1);
    int axis = rank - 1;
    if (NamesAxis(in, 3)) attrs.axis = DrawAxisAttr(in, rank, axis);
    if (in.Takes(Attr::kTie) && in.Unusual(in.attrs, 3)) attrs.tie = Tie::kLast;
    if (in.Takes(Attr::kIndexDType)) attrs.index_dtype = in.index_dtype;
    const Dims shape = DrawShape(in, rank, {axis});
    const Tensor rows =
        DrawData(in, ElementCount(shape.Without(axis)), shape[axis], ScanDirection(in.op));
    return {in.op, Restricted(in, attrs), {SpreadRows(rows, shape, {axis})}};
  }

  Usage UsageOf(Op) const override {
    constexpr int64_t kBatch = Usage::kBatch;
    return {.models = {{kBatch, 4096}, {kBatch, 32'000}, {kBatch, 512, 768}}, .cost = {25, 40}};
  }

  Structure StructureOf(const Case& c) const override { return MatchingAxes(c, c.x().shape()); }
  Preference PreferenceOf(const Case& c) const override {
    return {ScanDirection(c.op), c.attrs.As<ScanAttrs>().tie};
  }

  void ShrinkAttrs(Shrinker& shrinker) const override {
    TryDefaults(shrinker, &ScanAttrs::axis, &ScanAttrs::tie, &ScanAttrs::index_dtype);
    ShrinkAxes(shrinker);
  }
};

}  // namespace

const Generator& ScanGenerator() {
  static const ScanFamily kFamily;
  return kFamily;
}

}  // namespace tiebreak::generate
