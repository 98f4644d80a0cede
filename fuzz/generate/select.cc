// top_k, ragged_top_k, sort, partial_sort and nth_element.
#include "reference/semantics/select.h"

#include <algorithm>

#include "fuzz/generate/common/choices.h"
#include "fuzz/generate/common/limited.h"
#include "fuzz/generate/common/model_rows.h"
#include "fuzz/generate/common/scalars.h"
#include "fuzz/generate/common/shapes.h"
#include "fuzz/generate/common/values.h"
#include "fuzz/generate/families.h"
#include "fuzz/shrink/attrs.h"
#include "fuzz/shrink/elements.h"
#include "fuzz/shrink/layout.h"

namespace tiebreak::generate {
namespace {

SelectAttrs DrawModes(Context& in) {
  const auto changes = [&](Attr attr, int one_in) {
    return Info(in.op).attrs.Has(attr) && in.Takes(attr) && in.Unusual(in.attrs, one_in);
  };
  SelectAttrs attrs;
  attrs.largest = !changes(Attr::kLargest, 3);
  attrs.sorted = !changes(Attr::kSorted, 3);
  attrs.descending = changes(Attr::kDescending, 2);
  attrs.stable = !changes(Attr::kStable, 3);
  if (in.Takes(Attr::kIndexDType)) attrs.index_dtype = in.index_dtype;
  if (in.op == Op::kRaggedTopK && !IsSigned(attrs.index_dtype)) attrs.index_dtype = DType::kI64;
  return Restricted(in, attrs);
}

// Gives each row a length, and a start if the call has those. The rest of the row is mostly filled
// with what would win.
Tensors DrawWindows(Context& in, const Tensor& rows, int64_t k) {
  const int64_t n = std::min(rows.shape()[1], Scalar::Highest(in.index_dtype).ToInt());
  const Tensor lengths = Tensor::Uninitialized(in.index_dtype, {rows.shape()[0]});
  const Tensor starts = lengths.RowMajorCopy();
  const bool tempt = !in.indices.OneIn(4);
  Draw noise = in.indices.Fork();
  for (int64_t row = 0; row < lengths.size(); ++row) {
    Draw& draw = row == 0 ? in.indices : noise;
    const int64_t length = std::clamp<int64_t>(
        draw.Pick<int64_t>({0, 1, k + draw.Between(-1, 1), draw.Below(k), n, n, n - 1,
                            DrawExtent(draw, n), DrawExtent(draw, n), draw.Between(n / 2, n)}),
        in.workload && in.workload->values == ValuePattern::kLate ? n : 0, n);
    const int64_t spare = n - length;
    const int64_t start =
        in.all_operands
            ? std::min(
                  draw.Pick<int64_t>({0, 1, spare, DrawExtent(draw, spare), draw.Below(spare)}),
                  spare)
            : 0;
    lengths.SetFlat(row, Scalar::FromInt(in.index_dtype, length));
    starts.SetFlat(row, Scalar::FromInt(in.index_dtype, start));
    if (!tempt) continue;
    rows.Slice({row, 0}, {1, start}).FillFootprint(Scalar::Highest(in.dtype));
    rows.Slice({row, start + length}, {1, rows.shape()[1] - start - length})
        .FillFootprint(Scalar::Highest(in.dtype));
  }
  if (!in.all_operands) return {lengths};
  in.indices_may_repeat = false;  // One row's start need not go with another's length.
  return {lengths, starts};
}

int64_t FirstStart(const Case& c) { return c.op == Op::kRaggedTopK ? RowWindow(c, 0).start : 0; }

// Each row is rotated, so that its window begins it.
Case WithoutStarts(Case c) {
  const Tensor x = c.x().RowMajorCopy();
  const int64_t n = x.shape()[1];
  for (const Dims& at : Coordinates(x.shape()))
    x.Set(at, c.x().At({at[0], (at[1] + RowWindow(c, at[0]).start) % n}));
  c.inputs[0] = InLayoutOf(c.x(), x);
  c.inputs[2] =
      Mapped(c.inputs[2], c.inputs[2].dtype(), [](Scalar start) { return Scalar{start.dtype, 0}; });
  return c;
}

// A cut that takes chosen elements with it lowers k by as many, so the last place stays where it
// was.
void CutWithK(Shrinker& shrinker, const Link& link) {
  const auto length = [&] { return shrinker.best().x().shape()[link.data_axis]; };
  const auto attempt = [&](Cut cut) {
    const Case& c = shrinker.best();
    const Selection selection(c);
    const int64_t first = cut.first - FirstStart(c);
    int64_t k = selection.k;
    for (const auto [value, index] :
         Leading(Candidates(c, selection.axis, 0), k, Order::OfSorting(selection.direction)))
      k -= index >= first && index < first + cut.count ? 1 : 0;
    if (k == 0 || k == selection.k) return false;
    Case rest = *shrinker.family().Remove(c, link, cut);
    rest.attrs.As<SelectAttrs>().k = k;
    return shrinker.Try(rest);
  };
  for (int64_t count = length() / 2; count > 0; count /= 2) {
    const int64_t gap = std::max(count, length() / 8);
    for (int64_t first = 0; first + count <= length() && count < length() && !shrinker.stopped();) {
      if (!attempt({first, count})) first += gap;
    }
  }
}

// Turns the best elements into losers and lowers k by as many, for a fault that needs the length.
void DemoteLeaders(Shrinker& shrinker) {
  // Powers of two keep k a multiple of any block that the kernel may need.
  const auto most = [&] { return PowerBelow(Selection(shrinker.best()).k); };
  for (int64_t count = most(); count > 0 && !shrinker.stopped();) {
    Case c = shrinker.best();
    const Selection selection(c);
    const Tensor candidates = Candidates(c, selection.axis, 0);
    const std::vector<Element> leading =
        Leading(candidates, selection.k + 1, Order::OfSorting(selection.direction));
    if (std::ssize(leading) <= selection.k) return;
    const Tensor x = c.x().RowMajorCopy();
    for (int64_t i = 0; i < count; ++i)
      x.SetFlat(FirstStart(c) + leading[i].index, leading.back().value);
    c.inputs[0] = InLayoutOf(c.x(), x);
    c.attrs.As<SelectAttrs>().k -= count;
    count = shrinker.Try(c) ? std::min(count, most()) : count / 2;
  }
}

// The shortest rows are padded whether or not the fault needs that, so each is offered k more
// elements.
void FillRows(Shrinker& shrinker) {
  constexpr int kDraws = 8;
  Case c = shrinker.best();
  const int64_t k = c.attrs.As<SelectAttrs>().k;
  c.inputs[0] = Tensor::Zeros(c.x().dtype(), c.x().shape().With(1, c.x().shape()[1] + k));
  c.inputs[1] = Mapped(c.inputs[1], DType::kI64, [&](Scalar length) {
    return Scalar::FromInt(DType::kI64, length.ToInt() + k);
  });
  for (int draw = 0; draw < kDraws && !shrinker.Try(Redrawn(c, 0, 100, draw)); ++draw) {
  }
}

class SelectFamily : public Generator {
 public:
  Case Generate(Context& in) const override {
    const bool ragged = in.op == Op::kRaggedTopK;
    SelectAttrs attrs = DrawModes(in);
    const int rank = ragged ? 2 : DrawRank(in, 1);
    int axis = rank - 1;
    if (!ragged && NamesAxis(in, 2)) attrs.axis = DrawAxisAttr(in, rank, axis);
    const Dims shape = DrawShape(in, rank, {axis});
    const int64_t n = shape[axis];
    Require(GreatestK(in.op, n) >= 0, "an empty row has no nth element");
    // A sort has no k, but as many elements of each row stand out.
    const int64_t k =
        in.op == Op::kSort ? DrawExtent(in.values, n) : DrawK(in, GreatestK(in.op, n));
    if (in.op != Op::kSort) attrs.k = k;
    Case c(in.op, attrs, Tensors(1));
    const Tensor rows = DrawData(in, ElementCount(shape.Without(axis)), n, SelectDirection(c), k);
    if (ragged) std::ranges::copy(DrawWindows(in, rows, k), std::back_inserter(c.inputs));
    c.inputs[0] = SpreadRows(rows, shape, {axis});
    return c;
  }

  bool Malform(Draw& draw, Attr attr, Case& c) const override {
    if (attr != Attr::kK) return false;
    const int64_t n = c.x().shape()[Selection(c).axis];
    if (c.op == Op::kRaggedTopK && c.x().size() > 0 && draw.OneIn(2)) {
      c.inputs[1] = Tensor::Full(c.inputs[1].shape(),
                                 Scalar::FromInt(DType::kI64, draw.OneIn(2) ? -1 : n + 1));
    } else {
      c.attrs.As<SelectAttrs>().k =
          draw.Pick<int64_t>({-1, n + 1, (int64_t{1} << 32) + 1, kRequired});
    }
    return true;
  }

  // Sampling, beam search, routing, detection and sparse attention.
  Usage UsageOf(Op op) const override {
    constexpr int64_t kBatch = Usage::kBatch;
    if (op == Op::kSort) return {.models = LogitModels(), .cost = {150, 100}};
    if (SortsInPart(op))
      return {.counted = Counted::kChosen, .models = LogitModels(50), .cost = {150, 100}};
    Usage usage{.counted = Counted::kChosen, .cost = {20, 100, 100}};
    if (op == Op::kTopK) usage.models = LogitModels(50);
    for (const int64_t length : {65'536, 8192, 163'840, 1 << 20})
      usage.models.push_back({kBatch, length, 1, 2048});
    if (op == Op::kRaggedTopK) return usage;
    usage.models.insert(usage.models.end(), {{kBatch, 201'060, 1, 8},
                                             {kBatch, 8, 1, 2},
                                             {kBatch, 128, 1, 4},
                                             {kBatch, 128, 1, 8},
                                             {kBatch, 256, 1, 8},
                                             {kBatch, 288, 1, 8},
                                             {kBatch, 384, 1, 8},
                                             {kBatch, 512, 1, 10},
                                             {kBatch, 512, 1, 22},
                                             {kBatch, 8400, 1, 300},
                                             {kBatch, 201'600, 1, 1000}});
    return usage;
  }

  Structure StructureOf(const Case& c) const override {
    if (c.op != Op::kRaggedTopK) return MatchingAxes(c, c.x().shape());
    return {c.x().shape(),
            {{Dims::Filled(static_cast<int>(c.inputs.size()), 0), 0, true},
             {{1, Link::kNone}, 1, true}},
            Addressing{1, {1}}};
  }

  std::optional<Case> Remove(const Case& c, const Link& link, Cut cut) const override {
    Case rest = RemoveLinked(c, StructureOf(c), link, cut);
    auto& attrs = rest.attrs.As<SelectAttrs>();
    attrs.k =
        std::min(attrs.k, GreatestK(c.op, rest.x().shape()[NormalAxis(attrs.axis, c.x().rank())]));
    if (c.op != Op::kRaggedTopK || link.data_axis == 0) return rest;
    // Unlike an index, the end of a window may come to lie at the end of the row.
    const auto moved = [&](int64_t edge) {
      return edge - std::clamp<int64_t>(edge - cut.first, 0, cut.count);
    };
    for (size_t i = 1; i < c.inputs.size(); ++i) {
      const Tensor numbers = c.inputs[i].RowMajorCopy();
      for (int64_t row = 0; row < numbers.size(); ++row) {
        const auto [start, length] = RowWindow(c, row);
        numbers.SetFlat(
            row, Scalar::FromInt(numbers.dtype(),
                                 i == 1 ? moved(start + length) - moved(start) : moved(start)));
      }
      rest.inputs[i] = InLayoutOf(c.inputs[i], numbers);
    }
    return rest;
  }

  std::optional<Case> Without(const Case& c, Trait trait) const override {
    if (trait == Trait::kStarts) return WithoutStarts(c);
    if (c.op != Op::kRaggedTopK || trait != Trait::kPadding) return std::nullopt;
    Case full = c.inputs.size() > 2 ? WithoutStarts(c) : c;
    full.inputs[1] = Mapped(c.inputs[1], c.inputs[1].dtype(), [&](Scalar length) {
      return Scalar::FromInt(length.dtype, std::max(length.ToInt(), c.attrs.As<SelectAttrs>().k));
    });
    return full;
  }
  bool LengthDecides(const Case& c) const override { return c.attrs.As<SelectAttrs>().k <= 1; }
  Preference PreferenceOf(const Case& c) const override { return {SelectDirection(c)}; }

  void ShrinkAttrs(Shrinker& shrinker) const override {
    TryDefaults(shrinker, &SelectAttrs::sorted, &SelectAttrs::stable, &SelectAttrs::index_dtype,
                &SelectAttrs::axis);
    if (shrinker.traits().Has(Trait::kStarts)) shrinker.Try(WithoutStarts(shrinker.best()));
    TryOtherDirection(shrinker);
    ShrinkAxes(shrinker);
    if (shrinker.best().op != Op::kSort) ShrinkNumber(shrinker, Attr::kK);
  }

  void ShrinkExtents(Shrinker& shrinker) const override {
    const Case& c = shrinker.best();
    const Selection selection(c);
    if (!Permutes(c.op) && selection.rows() == 1 && selection.k > 1 && !shrinker.large())
      CutWithK(shrinker, StructureOf(c).links[selection.axis]);
  }

  void ShrinkValues(Shrinker& shrinker) const override {
    if (!Permutes(shrinker.best().op) && Selection(shrinker.best()).rows() == 1)
      DemoteLeaders(shrinker);
  }

  void ShrinkIndices(Shrinker& shrinker) const override {
    if (shrinker.traits().Has(Trait::kPadding) && !shrinker.large()) FillRows(shrinker);
  }

 private:
  // The default direction, on the same values or on their mirror images.
  static void TryOtherDirection(Shrinker& shrinker) {
    Case c = shrinker.best();
    auto& attrs = c.attrs.As<SelectAttrs>();
    if (attrs.largest && !attrs.descending) return;
    attrs.largest = true;
    attrs.descending = false;
    if (shrinker.Try(c)) return;
    c.inputs[0] = Mapped(c.x(), c.x().dtype(), Mirrored);
    shrinker.Try(c, {Trait::kNegative, Trait::kExtreme, Trait::kDigits});
  }
};

}  // namespace

const Generator& SelectGenerator() {
  static const SelectFamily kFamily;
  return kFamily;
}

}  // namespace tiebreak::generate
