// Laws of the top-k and the sorts.
#include "reference/semantics/select.h"

#include <algorithm>

#include "properties/laws/families.h"
#include "reference/judge/traits.h"

namespace tiebreak {
namespace {

Case WithK(Case c, int64_t k) {
  c.attrs.As<SelectAttrs>().k = k;
  return c;
}

Tensor Part(const Tensor& tensor, int axis, int64_t first, int64_t count) {
  Require(tensor.rank() > axis && tensor.shape()[axis] >= first + count, "a result has shape ",
          tensor.shape());
  return tensor.Slice(Dims::Filled(tensor.rank(), 0).With(axis, first),
                      tensor.shape().With(axis, count));
}

Tensors Prefix(Tensors results, int axis, int64_t count) {
  for (Tensor& result : results) {
    if (result.present()) result = Part(result, axis, 0, count);
  }
  return results;
}

Tensor Gathered(Subject& subject, const Tensor& x, int axis, const Tensor& indices) {
  return subject.Assisted({Op::kGatherElements, GatherAttrs{.axis = axis}, {x, indices}});
}

void TopOne(Subject& subject, const Case& c) {
  const auto& attrs = c.attrs.As<SelectAttrs>();
  // NaN is the greatest value, yet it wins argmin.
  Assume(attrs.largest || !SurfaceTraits(c).Has(Trait::kNaN));
  Case one = WithK(c, 1);
  one.attrs.As<SelectAttrs>().sorted = true;
  const Tensors results = subject.Results(one);
  const ReduceAttrs along{
      .axes = Dims{attrs.axis}, .keepdims = true, .index_dtype = attrs.index_dtype};
  subject.ExpectSame("top-1", results, "the winner of the row",
                     subject.AssistedResults(
                         {attrs.largest ? Op::kMaxWithIndex : Op::kMinWithIndex, along, c.inputs}));
}

void PrefixOfSort(Subject& subject, const Case& c) {
  const auto& attrs = c.attrs.As<SelectAttrs>();
  const Tensors results = subject.Results(c);
  const Case sort{
      Op::kSort,
      SelectAttrs{
          .axis = attrs.axis, .descending = attrs.largest, .index_dtype = attrs.index_dtype},
      c.inputs};
  Assume(c.x().shape()[Selection(c).axis] <= Scalar::Highest(attrs.index_dtype).ToInt());
  subject.ExpectSame("top-k", results, "the start of the stable sort",
                     Prefix(subject.AssistedResults(sort), Selection(c).axis, attrs.k));
}

void Nested(Subject& subject, const Case& c) {
  const Selection selection(c);
  const AttrLimit* const limit = subject.domain(c.op).Find(Attr::kK);
  const int64_t next = limit != nullptr ? limit->numbers.RoundUp(selection.k + 1) : selection.k + 1;
  Assume(next > selection.k);
  const Tensors longer = subject.Results(WithK(c, next));
  subject.ExpectSame("top-k", subject.Results(c), Cat("the start of top-", next),
                     Prefix(longer, selection.axis, selection.k));
}

void IndicesGather(Subject& subject, const Case& c) {
  const Tensors results = subject.AnyResults(c);
  subject.ExpectSame("the value", Given(results[0]), "the element at its index",
                     Gathered(subject, c.x(), Selection(c).axis, Given(results[1])));
}

void OfParts(Subject& subject, const Case& c) {
  const auto [axis, k, direction, shape] = Selection(c);
  const int64_t n = c.x().shape()[axis];
  const int64_t cut = AllowedExtents(subject.domain(c.op), c, axis).RoundUp(std::max(k, n / 3));
  Assume(k > 0 && n - cut >= k);
  Case plain = c;
  plain.attrs.As<SelectAttrs>().index_dtype = DType::kI64;
  const Tensor whole = Given(subject.Results(plain)[1]);
  // The indices in x of the best of each part, side by side.
  const Tensor finalists = Tensor::Uninitialized(DType::kI64, shape.With(axis, 2 * k));
  for (const int64_t first : {int64_t{0}, cut}) {
    plain.inputs = {Part(c.x(), axis, first, first == 0 ? cut : n - cut)};
    const Tensor best = subject.Results(plain)[1];
    Require(best.shape() == shape, "a result has shape ", best.shape());
    const Tensor places = Part(finalists, axis, first == 0 ? 0 : k, k);
    for (int64_t i = 0; i < best.size(); ++i)
      places.SetFlat(i, {DType::kI64, best.Flat(i).bits + static_cast<uint64_t>(first)});
  }
  plain.inputs = {Gathered(subject, c.x(), axis, finalists)};
  subject.ExpectSame("top-k", whole, "the top-k of the parts' top-k",
                     Gathered(subject, finalists, axis, subject.AssistedResults(plain)[1]));
}

void Permutation(Subject& subject, const Case& c) {
  const Selection selection(c);
  const Tensor indices = Given(subject.AnyResults(c)[1]);
  Require(indices.shape() == selection.shape, "the indices have shape ", indices.shape());
  for (int64_t row = 0; row < selection.rows(); ++row) {
    std::vector<bool> seen(selection.k);
    for (const Tensor given = RowOf(indices, selection.axis, row); const Scalar index : given) {
      if (index.ToInt() < 0 || index.ToInt() >= selection.k || seen[index.ToInt()])
        Throw<LawBroken>("in row ", row, ", index ", index, " is out of range or given twice");
      seen[index.ToInt()] = true;
    }
  }
}

void RaggedTail(Subject& subject, const Case& c) {
  Case cleared = c;
  const Tensor& x = cleared.inputs[0] = c.x().RowMajorCopy();
  for (int64_t row = 0; row < x.shape()[0]; ++row) {
    const auto [start, length] = RowWindow(c, row);
    x.Slice({row, 0}, {1, start}).FillFootprint({x.dtype(), 0});
    x.Slice({row, start + length}, {1, x.shape()[1] - start - length})
        .FillFootprint({x.dtype(), 0});
  }
  const Tensor indices = subject(c);
  subject.ExpectSame("the answer", indices, "the answer with zeros outside each window",
                     subject(cleared));
}

}  // namespace

std::vector<Law> SelectLaws() {
  using enum Op;
  return {
      {"top-1", "top-1 is argmax", {kTopK}, TopOne},
      {"top-k-of-sort", "top-k is a prefix of the stable sort", {kTopK}, PrefixOfSort},
      {"top-k-nested", "top-k is a prefix of top-(k+1)", {kTopK, kRaggedTopK}, Nested},
      {"select-gathers",
       "the indices gather the values",
       {kTopK, kSort, kPartialSort, kNthElement},
       IndicesGather},
      {"top-k-of-parts", "the top-k of the parts' top-k is the top-k", {kTopK}, OfParts},
      {"permutation",
       "the indices of a sort are a permutation",
       {kSort, kPartialSort, kNthElement},
       Permutation},
      {"ragged-tail",
       "what lies outside a row's window changes nothing",
       {kRaggedTopK},
       RaggedTail},
  };
}

}  // namespace tiebreak
