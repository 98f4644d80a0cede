// Laws of the reductions.
#include "properties/laws/families.h"
#include "properties/lowerings.h"
#include "reference/semantics/order.h"

namespace tiebreak {
namespace {

const ReduceAttrs& AttrsOf(const Case& c) { return c.attrs.As<ReduceAttrs>(); }
ReduceAttrs& AttrsOf(Case& c) { return c.attrs.As<ReduceAttrs>(); }

// The same search, with an i64 index in the given form.
Case InForm(Case c, IndexForm form = IndexForm::kLocal) {
  AttrsOf(c).index = form;
  AttrsOf(c).index_dtype = DType::kI64;
  return c;
}

// Flips are only passed through, so a target need not have them.
Backend BackendOf(Subject& subject) {
  return [&](const Case& c) { return c.op == Op::kFlip ? subject.Assisted(c) : subject(c); };
}

// Coordinates on the listed axes, completed to index tuples into the whole of x.
Tensor WholeTuples(const Case& c, const Tensor& coords) {
  const Subspans spans = ReducedSubspans(c);
  const Dims axes = ReducedAxes(c);
  const Tensor listed = coords.Reshaped({spans.count(), axes.size()});
  Tensor tuples = Tensor::Uninitialized(DType::kI64, {spans.count(), c.x().rank()});
  for (int64_t subspan = 0; subspan < spans.count(); ++subspan) {
    Dims at = Unravel(subspan, spans.starts);
    for (int i = 0; i < axes.size(); ++i) at[axes[i]] = listed.At({subspan, i}).ToInt();
    for (int axis = 0; axis < at.size(); ++axis) {
      tuples.Set({subspan, axis}, Scalar::FromInt(DType::kI64, at[axis]));
    }
  }
  return tuples;
}

void GatherArgmax(Subject& subject, const Case& c) {
  const Dims starts = ReducedSubspans(c).starts;
  const Tensor indices = subject(InForm(c, AttrsOf(c).index));
  const Case gather = AttrsOf(c).index == IndexForm::kCoords
                          ? Case{Op::kGatherNd, {}, {c.x(), WholeTuples(c, indices)}}
                          : Case{Op::kGatherOffsets,
                                 GatherAttrs{.index = AttrsOf(c).index},
                                 {c.x(), indices.Reshaped(starts)}};
  const Tensor extrema =
      subject.Assisted({ValueOp(c.op), ReduceAttrs{.axes = AttrsOf(c).axes}, {c.x()}});
  const Tensor gathered = subject.Assisted(gather).Reshaped(extrema.shape()).RowMajorCopy();
  for (int64_t i = 0; AttrsOf(c).tie == Tie::kLast && i < extrema.size(); ++i) {
    // The reduction returns the first of the winners, which may be the other zero.
    if (gathered.Flat(i).IsZero() && extrema.Flat(i).IsZero()) gathered.SetFlat(i, extrema.Flat(i));
  }
  subject.ExpectSame("the element at the index", gathered, "the extremum", extrema);
}

void Flip(Subject& subject, const Case& c) {
  Case last = InForm(c);
  AttrsOf(last).tie = Tie::kLast;
  const Tensor direct = subject(last);
  subject.ExpectSame("tie=last", direct, "n - 1 - first(flip(x))",
                     LastByFlip(c.op, AttrsOf(c))(BackendOf(subject), c.x()));
}

void IndexForms(Subject& subject, const Case& c) {
  const OffsetsAttrs shape{.shape = c.x().shape()};
  const Dims starts = ReducedSubspans(c).starts;
  const Tensor global = subject(InForm(c, IndexForm::kGlobal)).Reshaped(starts);
  const Tensor local = subject(InForm(c)).Reshaped(starts);
  const Tensor tuples = WholeTuples(c, subject(InForm(c, IndexForm::kCoords)));
  subject.ExpectSame("the global index", global, "the local one converted",
                     subject.Assisted({Op::kLocalToGlobal, shape, {local}}));
  subject.ExpectSame("the global index", global, "the coordinates ravelled",
                     subject.Assisted({Op::kRavel, shape, {tuples}}).Reshaped(starts));
}

void NothingBefore(Subject& subject, const Case& c) {
  const Subspans spans = ReducedSubspans(c);
  const Tensor winners = subject(InForm(c)).Reshaped({spans.count()});
  const Order order{DirectionOf(c.op)};
  for (int64_t subspan = 0; subspan < spans.count(); ++subspan) {
    const Tensor values = spans.Of(c.x(), subspan);
    const int64_t winner = winners.Flat(subspan).ToInt();
    Require(winner >= 0 && winner < values.size(), "index ", winner, " is out of range");
    const int64_t step = AttrsOf(c).tie == Tie::kFirst ? -1 : 1;
    for (int64_t other = winner + step; other >= 0 && other < values.size(); other += step) {
      if (order.Beats(values.Flat(winner), values.Flat(other))) continue;
      Throw<LawBroken>("the index is ", winner, ", but element ", other, " is as good");
    }
  }
}

void SplitAndMerge(Subject& subject, const Case& c) {
  const Subspans spans = ReducedSubspans(c);
  // Cutting the outermost long axis keeps each part's offsets in one run.
  const auto* const long_axis =
      std::ranges::find_if(spans.extents, [](int64_t n) { return n > 1; });
  Assume(long_axis != spans.extents.end() && c.x().size() > 0);
  const int64_t axis = long_axis - spans.extents.begin();
  const int64_t cut = AllowedExtents(subject.domain(c.op), c, axis).RoundUp((*long_axis + 2) / 3);
  Assume(cut < *long_axis);
  const Dims origin = Dims::Filled(c.x().rank(), 0);
  const auto answer = [&](int64_t first, int64_t extent) {
    Case part = InForm(c);
    part.inputs = {c.x().Slice(origin.With(axis, first), spans.shape.With(axis, extent))};
    return subject(part).Reshaped({spans.count()}).RowMajorCopy();
  };
  const Tensor whole = answer(0, *long_axis);
  const Tensor merged = answer(0, cut);
  const Tensor tail = answer(cut, *long_axis - cut);
  const bool indices = GivesIndices(c.op);
  const Order order{DirectionOf(c.op)};
  for (int64_t i = 0; i < merged.size(); ++i) {
    const auto value = [&](Scalar found) {
      if (!indices) return found;
      Require(found.bits < static_cast<uint64_t>(spans.length()), "index ", found,
              " is out of range");
      return spans.Of(c.x(), i).Flat(found.ToInt());
    };
    Scalar later = tail.Flat(i);
    if (indices) later.bits += static_cast<uint64_t>(spans.length() / *long_axis * cut);
    const Scalar a = value(merged.Flat(i));
    const Scalar b = value(later);
    if (AttrsOf(c).tie == Tie::kFirst ? order.Beats(b, a) : !order.Beats(a, b))
      merged.SetFlat(i, later);
  }
  subject.ExpectSame("the answer", whole, "the better of the two parts' answers", merged);
}

void Transpose(Subject& subject, const Case& c) {
  const Dims axes = ReducedAxes(c);
  Assume(axes.size() == 1 && c.x().rank() > 1);
  Dims backwards = Dims::Iota(c.x().rank());
  std::ranges::reverse(backwards);
  Case turned = InForm(c);
  AttrsOf(turned).axes = Dims{backwards[axes[0]]};
  turned.inputs = {c.x().Transposed(backwards).RowMajorCopy()};
  const Tensor expected =
      subject(InForm(c)).Reshaped(ReducedSubspans(c).starts).Transposed(backwards);
  subject.ExpectSame("the answer transposed", expected, "the answer for the transpose",
                     subject(turned).Reshaped(expected.shape()));
}

void Flatten(Subject& subject, const Case& c) {
  const Tensor direct = subject(InForm(c));
  subject.ExpectSame("the answer", direct, "the answer over one flattened axis",
                     ByFlattening(BackendOf(subject), InForm(c)));
}

void WithIndex(Subject& subject, const Case& c) {
  const Tensors results = subject.Results(InForm(c));
  const bool max = c.op == Op::kMaxWithIndex;
  const Tensor indices =
      subject.Assisted(InForm({max ? Op::kArgmax : Op::kArgmin, c.attrs, c.inputs}));
  const Tensor values = subject.Assisted(
      {Op::kGatherOffsets, {}, {c.x(), indices.Reshaped(ReducedSubspans(c).starts)}});
  subject.ExpectSame("the answer", results, "argmax and the element there",
                     Tensors{values.Reshaped(indices.shape()), indices});
}

}  // namespace

std::vector<Law> ReduceLaws() {
  const Ops all = OpsOf(Family::kReduce);
  return {
      {"gather-argmax", "gather(x, argmax(x)) == reduce_max(x), in each index form", kArgOps,
       GatherArgmax, true},
      {"flip", "last == n - 1 - first(flip(x))", kArgOps, Flip, true},
      {"index-forms", "the local, global and coords answers convert into each other", kArgOps,
       IndexForms},
      {"nothing-before", "nothing before the first winner, or after the last, equals it", kArgOps,
       NothingBefore},
      {"with-index", "max_with_index is argmax and the element there", kWithIndexOps, WithIndex},
      {"split-and-merge", "the answer is the better of the answers for two parts", all,
       SplitAndMerge},
      {"transpose", "transposing the input transposes the answer", all, Transpose},
      {"flatten", "several axes equal one flattened axis", all, Flatten},
  };
}

}  // namespace tiebreak
