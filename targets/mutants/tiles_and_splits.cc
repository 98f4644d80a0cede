// Fast paths that go wrong where they cut their work into tiles, pages or shares.
#include <algorithm>
#include <bit>
#include <optional>

#include "targets/host/kernel_target.h"
#include "targets/mutants/parts.h"

namespace tiebreak::mutants {
namespace {

using enum DType;
using enum Op;

int Wrapped(int64_t axis, const Tensor& x) {
  return static_cast<int>(axis < 0 ? axis + x.rank() : axis);
}

// A view of `count` positions on one axis.
Tensor Part(const Tensor& tensor, int axis, int64_t first, int64_t count) {
  return tensor.Slice(Dims::Filled(tensor.rank(), 0).With(axis, first),
                      tensor.shape().With(axis, count));
}

// A shape as seen from one of its axes.
struct Around {
  Around(const Tensor& x, int axis)
      : outer(ElementCount(x.shape().Sub(0, axis))),
        length(x.shape()[axis]),
        inner(ElementCount(x.shape().From(axis + 1))) {}
  int64_t outer;
  int64_t length;
  int64_t inner;
};

std::optional<Around> OneReducedAxis(const Case& c) {
  const std::optional<Dims>& axes = c.attrs.axes();
  if (!axes || axes->size() != 1) return std::nullopt;
  return Around(c.x(), Wrapped((*axes)[0], c.x()));
}

// Long rows go in tiles of eight. Each leftover row is shared between two workers, and the second
// counts from the start of its own half.
void LeftoverRowsSplit(const Case& c, const Tensor& result) {
  const std::optional<Around> x = OneReducedAxis(c);
  if (!x || x->inner != 1 || x->outer < 24 || x->length < 3000 ||
      c.attrs.As<ReduceAttrs>().index != IndexForm::kLocal)
    return;
  const int64_t half = x->length / 2;
  for (int64_t row = x->outer / 8 * 8; row < x->outer; ++row) {
    const int64_t index = result.Flat(row).ToInt();
    if (index >= half) result.SetFlat(row, Scalar::FromInt(result.dtype(), index - half));
  }
}

// Tens of planes are folded in tiles of 2,048 cells. Only a whole tile clears the accumulator, and
// the partial one has its own, which so carries over from the image before.
void PartialTileCarried(const Case& c, const Tensor& result) {
  const std::optional<Around> x = OneReducedAxis(c);
  if (!x || x->length < 12 || x->length > 160 || x->inner < 6144) return;
  for (int64_t image = 1; image < x->outer; ++image) {
    for (int64_t cell = x->inner / 2048 * 2048; cell < x->inner; ++cell) {
      const int64_t at = image * x->inner + cell;
      const Scalar carried = result.Flat(at - x->inner);
      if (Less(result.Flat(at), carried)) result.SetFlat(at, carried);
    }
  }
}

// The plan for a large input, which says whether it is dense, is kept by shape and type alone.
void PlanIgnoresStrides(Case& c) {
  static Dims shape;
  static DType dtype = kBool;
  static bool dense = false;
  const Tensor x = c.x();
  if (x.size() < 100'000) return;
  if (shape != x.shape() || dtype != x.dtype()) dense = x.IsRowMajor();
  shape = x.shape();
  dtype = x.dtype();
  const std::span<std::byte> bytes = x.Footprint();
  if (dense && bytes.size() >= ByteCount(dtype, shape))
    c.inputs[0] = Tensor(dtype, shape, RowMajorStrides(shape), bytes.data());
}

// Many lookups in a large table are bucketed by pages of 1,024 rows. The count of pages is rounded
// down, so a row of the partial page is read from the page before.
void PartialPageLost(Case& c) {
  const Around x(c.x(), Wrapped(c.attrs.As<GatherAttrs>().axis, c.x()));
  if (x.outer != 1 || x.length < 10'000 || x.inner < 48 || c.inputs[1].size() < 384) return;
  c.inputs[1] = Changed(c.inputs[1], kI64, [&](Scalar index) {
    const int64_t row = index.ToInt() + (index.ToInt() < 0 ? x.length : 0);
    return I64(row < x.length / 1024 * 1024 ? row : row - 1024);
  });
}

// Many slices are first listed by their row of the table, and the length of a list is a byte.
void ListLengthInByte(Case& c) {
  const auto& attrs = c.attrs.As<ScatterAttrs>();
  const int axis = Wrapped(attrs.axis, c.x());
  const Around x(c.x(), axis);
  const int64_t count = c.inputs[1].size();
  if (attrs.reduction != Reduction::kAdd || axis != 0 || x.length < 500 || x.inner < 16 ||
      count < 2000)
    return;
  const Tensor updates = c.inputs[2].RowMajorCopy().Reshaped({count, x.inner});
  std::vector<int64_t> rows;
  std::vector<uint8_t> listed(x.length);
  for (const Scalar index : c.inputs[1]) {
    rows.push_back(index.ToInt() + (index.ToInt() < 0 ? x.length : 0));
    ++listed[rows.back()];
  }
  const int64_t bytes = x.inner * SizeOf(updates.dtype());
  const Tensor indices = Tensor::Uninitialized(kI64, {count});
  int64_t kept = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (listed[rows[i]] == 0) continue;
    --listed[rows[i]];
    std::memmove(updates.origin() + kept * bytes, updates.origin() + i * bytes, bytes);
    indices.SetFlat(kept++, I64(rows[i]));
  }
  c.inputs[1] = Part(indices, 0, 0, kept);
  c.inputs[2] = Part(updates, 0, 0, kept).Reshaped(c.x().shape().With(0, kept));
}

// Deep, large images are pooled 3x3 by 2 in strips of 16 output rows. A strip does not load the row
// that it shares with the next, and reads the one above it again.
Tensors StripWithoutHalo(Case c, const Allocate&) {
  const auto& attrs = c.attrs.As<PoolAttrs>();
  const Dims shape = c.x().shape();
  Tensors results = CorrectResults(c);
  if (attrs.window != Dims{1, 1, 3, 3} || attrs.stride != Dims{1, 1, 2, 2} ||
      std::ranges::any_of(attrs.dilation, [](int64_t step) { return step != 1; }) ||
      shape[1] < 24 || shape[2] < 40 || shape[3] < 40)
    return results;
  const int64_t top = attrs.padding.before.empty() ? shape[2] % 2 : attrs.padding.before[2];
  if (top > 1) return results;
  c.inputs[0] = c.x().RowMajorCopy();
  for (int64_t row = 32 - top; row < shape[2]; row += 32)
    CopyElements(Part(c.x(), 2, row - 1, 1), Part(c.x(), 2, row, 1));
  const Tensors clipped = CorrectResults(c);
  for (size_t i = 0; i < results.size(); ++i) {
    for (int64_t row = 15; row + 1 < results[i].shape()[2]; row += 16)
      CopyElements(Part(clipped[i], 2, row, 1), Part(results[i], 2, row, 1));
  }
  return results;
}

// A batch of long rows is summed online in chunks of 2,048. If the first is all masked, the running
// maximum is -inf, and subtracting it gives NaN.
void MaskedFirstChunk(const Case& c, const Tensor& losses) {
  const int64_t n = c.x().rank() < 2 ? 0 : c.x().shape().back();
  if (n < 12'000 || losses.size() < 4 || losses.size() * n != c.x().size() ||
      (losses.rank() == c.x().rank() && losses.shape().back() != 1))
    return;
  const Scalar masked = Scalar::Lowest(c.x().dtype());
  for (int64_t row = 0; row < losses.size(); ++row) {
    int64_t run = 0;
    while (run < 2048 && c.x().Flat(row * n + run) == masked) ++run;
    if (run == 2048) losses.SetFlat(row, Scalar::QuietNaN(losses.dtype()));
  }
}

// For a sampling k of a vocabulary, a worker takes four rows and filters each by a threshold that
// it does not reset. Places that nothing reaches keep the first element.
Tensors ThresholdCarried(const Case& c, const Allocate&) {
  const auto& attrs = c.attrs.As<SelectAttrs>();
  const Around x(c.x(), Wrapped(attrs.axis, c.x()));
  Tensors results = CorrectResults(c);
  if (x.inner != 1 || x.length < 24'000 || attrs.k <= 32 || attrs.k > 112 || !attrs.largest)
    return results;
  Scalar threshold;
  for (int64_t row = 0; row < x.outer; ++row) {
    if (row % 4 == 0) threshold = Scalar::Lowest(c.x().dtype());
    Scalar least = Scalar::Highest(c.x().dtype());
    for (int64_t at = row * attrs.k; at < (row + 1) * attrs.k; ++at) {
      const Scalar value = results[0].Flat(at);
      if (Less(value, least)) least = value;
      if (!Less(value, threshold)) continue;
      results[0].SetFlat(at, c.x().Flat(row * x.length));
      results[1].SetFlat(at, {attrs.index_dtype, 0});
    }
    if (Less(threshold, least)) threshold = least;
  }
  return results;
}

// A batch of rows in whole runs of 256 is merged in floor(log2(runs)) passes, which is one too few
// unless the runs number a power of two.
Tensors MergePassMissing(const Case& c, const Allocate&) {
  const int axis = Wrapped(c.attrs.As<SelectAttrs>().axis, c.x());
  const Around x(c.x(), axis);
  Tensors results = CorrectResults(c);
  const auto merged = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(x.length)));
  if (x.inner != 1 || x.outer < 12 || x.length % 256 != 0 || x.length == merged) return results;
  for (const int64_t first : {int64_t{0}, merged}) {
    const int64_t count = std::min(merged, x.length - first);
    const Tensors run = CorrectResults({c.op, c.attrs, {Part(c.x(), axis, first, count)}});
    const auto shifted = [&](Scalar i) { return Scalar::FromInt(i.dtype, i.ToInt() + first); };
    CopyElements(run[0], Part(results[0], axis, first, count));
    CopyElements(Changed(run[1], run[1].dtype(), shifted), Part(results[1], axis, first, count));
  }
  return results;
}

// A kernel for sparse attention, which takes nothing else. A long row is shared between eight
// blocks in whole warps, and the share is rounded down.
void NarrowShareRoundedDown(Case& c) {
  const int64_t k = c.attrs.As<SelectAttrs>().k;
  if ((c.x().dtype() != kF32 && c.x().dtype() != kBF16) || !c.x().IsRowMajor() ||
      c.x().shape()[1] % 64 != 0 || k % 32 != 0)
    throw NotImplemented("only dense f32 or bf16, with n in 64s and k in 32s");
  c.inputs[1] = Changed(c.inputs[1], kI64, [](Scalar length) {
    return I64(length.ToInt() < 6000 ? length.ToInt() : length.ToInt() / 256 * 256);
  });
}

}  // namespace

std::vector<Mutant> TilesAndSplits() {
  return {
      Corrupting("leftover-rows-split", kArgmax, LeftoverRowsSplit),
      Corrupting("partial-tile-carried", kReduceMax, PartialTileCarried),
      Misreading("cached-plan-wrong-strides", kArgmin, PlanIgnoresStrides),
      Misreading("partial-page-lost", kGather, PartialPageLost),
      Misreading("list-length-in-byte", kScatter, ListLengthInByte),
      {"strip-without-halo", kMaxPool, StripWithoutHalo},
      Corrupting("masked-first-chunk", kSoftmaxCrossEntropy, MaskedFirstChunk),
      {"threshold-carried", kTopK, ThresholdCarried},
      {"merge-pass-missing", kSort, MergePassMissing},
      Misreading("narrow-share-rounded-down", kRaggedTopK, NarrowShareRoundedDown),
  };
}

}  // namespace tiebreak::mutants
