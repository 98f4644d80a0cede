// Laws of cummax and cummin.
#include "reference/semantics/scan.h"

#include "properties/laws/families.h"

namespace tiebreak {
namespace {

// Positions [first, first + count) along the scanned axis.
Tensor Part(const Case& c, const Tensor& tensor, int64_t first, int64_t count) {
  if (!tensor.present()) return tensor;
  Require(tensor.shape() == c.x().shape(), "a result has shape ", tensor.shape(), ", not ",
          c.x().shape());
  const int axis = ScannedAxis(c);
  return tensor.Slice(Dims::Filled(tensor.rank(), 0).With(axis, first),
                      tensor.shape().With(axis, count));
}

void ScanGathers(Subject& subject, const Case& c) {
  const Tensors results = subject.Results(c);
  const Case gather{
      Op::kGatherElements, GatherAttrs{.axis = ScannedAxis(c)}, {c.x(), Given(results[1])}};
  subject.ExpectSame("the value", Given(results[0]), "the element at its index",
                     subject.Assisted(gather));
}

void ScanEnds(Subject& subject, const Case& c) {
  Assume(c.x().size() > 0);
  const auto& attrs = c.attrs.As<ScanAttrs>();
  const Case whole{c.op == Op::kCummax ? Op::kMaxWithIndex : Op::kMinWithIndex,
                   ReduceAttrs{.axes = Dims{attrs.axis},
                               .keepdims = true,
                               .tie = attrs.tie,
                               .index_dtype = attrs.index_dtype},
                   {c.x()}};
  Tensors last = subject.Results(c);
  for (Tensor& result : last) result = Part(c, result, ScannedRows(c).length() - 1, 1);
  subject.ExpectSame("the last result", last, "the winner of the whole row",
                     subject.AssistedResults(whole));
}

void ScanPrefix(Subject& subject, const Case& c) {
  const int64_t length = ScannedRows(c).length();
  const int64_t half =
      AllowedExtents(subject.domain(c.op), c, ScannedAxis(c)).RoundDown(length / 2);
  Assume(half < length);
  Tensors cut = subject.Results(c);
  for (Tensor& result : cut) result = Part(c, result, 0, half);
  subject.ExpectSame("the answer", cut, "the answer for the first half",
                     subject.Results({c.op, c.attrs, {Part(c, c.x(), 0, half)}}));
}

}  // namespace

std::vector<Law> ScanLaws() {
  const Ops scans = OpsOf(Family::kScan);
  return {
      {"scan-gathers", "a scan's indices gather its values", scans, ScanGathers},
      {"scan-ends", "a scan ends at the winner of the whole row", scans, ScanEnds},
      {"scan-prefix", "later elements change no earlier result", scans, ScanPrefix},
  };
}

}  // namespace tiebreak
