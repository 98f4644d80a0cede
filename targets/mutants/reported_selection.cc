// Faults from public bug reports on top-k, routing, sort and search. Memory that the real kernel
// left unwritten holds zeros here.
#include <algorithm>

#include "targets/mutants/fast_paths.h"

namespace tiebreak::mutants {
namespace {

using enum DType;
using enum Op;

// The correct kernel that the other mutants of routing or of searchsorted share.
Tensors Plain(const Case& c) {
  static const std::vector<Mutant> kMutants = RoutingAndSearch();
  return std::ranges::find(kMutants, c.op, &Mutant::op)->correct(c);
}

// A sorted answer is right whether or not one was asked for, and has the k-th in the last place.
Tensors InOrder(Case c) {
  c.attrs.As<SelectAttrs>().sorted = true;
  return CorrectResults(c);
}

// The bitonic kernel is chosen for up to twice its 256 threads, and past 256 it writes nothing.
// https://github.com/microsoft/onnxruntime/pull/3176
Tensors BitonicRangeTooWide(const Call& c) {
  const Tensors results = CorrectResults(c);
  if (c.length <= 256 || c.length > 512) return results;
  for (const Tensor& result : results) result.FillFootprint({result.dtype(), 0});
  return results;
}

// The radix key of a negative 16-bit float does not convert back, so nothing equals such a k-th.
// https://github.com/pytorch/pytorch/issues/35584
Tensors HalfKeyNotRestored(const Call& c) {
  if (c.dtype != kF16 && c.dtype != kBF16) return CorrectResults(c);
  const Tensors results = InOrder(c);
  const int64_t k = results[0].shape()[c.axis];
  for (int64_t row = 0; row < c.outer * c.inner; ++row) {
    const int64_t last = (row / c.inner * k + k - 1) * c.inner + row % c.inner;
    if (!Less(results[0].Flat(last), {c.dtype, 0})) continue;
    for (const Tensor& result : results) result.SetFlat(last, {result.dtype(), 0});
  }
  return results;
}

uint32_t RadixKey(Scalar value) {
  const auto bits = static_cast<uint32_t>(value.bits);
  return value.HasSignBit() ? ~bits : bits | 0x80000000U;
}

// Workers take rows in turn, and the four radix rounds of a long row rotate through three
// histograms. A short row advances the rotation without clearing any, so the next long one starts
// on old counts, and those above its threshold take the places of real elements.
// https://github.com/vllm-project/vllm/pull/49139
Tensors HistogramRingSkips(const Call& c) {
  constexpr int64_t kLongestShort = 32'768;
  constexpr int64_t kBlocks = 67;     // Those of the report's GPU, ...
  constexpr int64_t kChunk = 24'824;  // ... and the elements that each has room for.
  if (c.dtype != kF32 || c.length <= kLongestShort) return CorrectResults(c);
  const Tensor indices = InOrder(c)[0];
  const int64_t k = indices.shape()[1];
  const int64_t workers = std::max<int64_t>(kBlocks / ((c.length + kChunk - 1) / kChunk), 1);
  const auto length = [&](int64_t row) { return c.inputs[1].Flat(row).ToInt(); };
  std::vector<int64_t> previous(workers, -1);
  std::vector<uint32_t> pivots(c.outer);
  for (int64_t row = 0; row < c.outer; ++row) {
    if (length(row) <= std::max(kLongestShort, k)) continue;
    pivots[row] = RadixKey(c.x().At({row, indices.At({row, k - 1}).ToInt()}));
    const int64_t old = std::exchange(previous[row % workers], row);
    const int64_t turn = (row - old) / workers % 3;
    if (old < 0 || turn == 1) continue;
    const int shift = turn == 0 ? 0 : 8;  // Of the digit that the histogram last counted.
    int64_t place = k;
    for (const Scalar value : c.x().Slice({old, 0}, {1, length(old)})) {
      const uint32_t key = RadixKey(value) >> shift;
      if (place > 0 && key >> 8 == pivots[old] >> shift >> 8 && (key & 0xff) > pivots[row] >> 24)
        indices.Set({row, --place}, {indices.dtype(), 0});
    }
  }
  return {indices};
}

// Without groups, a score is recovered by taking the bias from the rounded sum.
// https://github.com/flashinfer-ai/flashinfer/pull/3875
Tensors BiasSubtracted(const Call& c) {
  const Tensors results = Plain(c);
  if (c.dtype == kF64 || c.attrs.As<RouteAttrs>().groups != 1) return results;
  for (int64_t i = 0; i < results[0].size(); ++i) {
    const auto score = static_cast<float>(results[0].Flat(i).ToDouble());
    const auto bias = static_cast<float>(c.inputs[1].Flat(results[1].Flat(i).ToInt()).ToDouble());
    const float recovered = (score + bias) - bias;
    if (std::isfinite(recovered) && recovered != score)
      results[0].SetFlat(i, Scalar::FromDouble(c.dtype, recovered));
  }
  return results;
}

// Each of a block's 256 threads proposes one expert, and nobody proposes the rest.
// https://github.com/kekzl/imp/pull/2056
Tensors OneExpertPerThread(const Call& c) {
  const auto& attrs = c.attrs.As<RouteAttrs>();
  if (c.length <= 256 || attrs.groups != 1 || attrs.k > 256) return Plain(c);
  return Plain(
      {c.op, c.attrs, {c.x().Slice({0, 0}, {c.outer, 256}), c.inputs[1].Slice({0}, {256})}});
}

// A segmented sort needs one offset more than it has rows, but the grid that writes them covers
// only the rows, in blocks of 256. Where none is spare, the last segment has no end.
// https://github.com/ggml-org/llama.cpp/pull/21181
Tensors LastOffsetUnwritten(const Call& c) {
  const Tensors results = CorrectResults(c);
  if (c.inner != 1 || c.length <= 1024 || c.outer % 256 != 0) return results;
  for (const Tensor& result : results) {
    for (int64_t i = result.size() - c.length; i < result.size(); ++i)
      result.SetFlat(i, {result.dtype(), 0});
  }
  return results;
}

// The stable sort of 8 and 16 bits is a radix sort, whose key is told only the unsigned type.
// https://github.com/numpy/numpy/pull/20569
Tensors RadixKeyUnsigned(const Call& c) {
  if ((c.dtype != kI8 && c.dtype != kI16) || !c.attrs.As<SelectAttrs>().stable)
    return CorrectResults(c);
  const auto as = [](DType dtype, const Tensor& tensor) {
    return Tensor(dtype, tensor.shape(), tensor.strides(), tensor.origin());
  };
  const Tensors results = CorrectResults({c.op, c.attrs, {as(c.dtype == kI8 ? kU8 : kU16, c.x())}});
  return {as(c.dtype, results[0]).RowMajorCopy(), results[1]};
}

// The search goes right unless a comparison says left, so it passes a NaN at the table's end.
// https://github.com/pytorch/pytorch/pull/159403
Tensors TableNaNPassed(const Call& c) {
  const Tensors results = Plain(c);
  if (!IsFloat(c.dtype)) return results;
  const Tensor& values = c.inputs[1];
  const bool left = c.attrs.As<SearchAttrs>().side == Side::kLeft;
  for (int64_t i = 0; i < values.size(); ++i) {
    const int64_t start = i / values.shape().back() * c.length;
    if (!c.x().Flat(start + c.length - 1).IsNaN()) continue;
    const double value = values.Flat(i).ToDouble();
    int64_t least = 0;
    for (int64_t most = c.length; least < most;) {
      const int64_t middle = (least + most) / 2;
      const double entry = c.x().Flat(start + middle).ToDouble();
      if (left ? entry >= value : entry > value) {
        most = middle;
      } else {
        least = middle + 1;
      }
    }
    results[0].SetFlat(i, Scalar::FromInt(results[0].dtype(), least));
  }
  return results;
}

Mutant Declared(std::string_view name, Op op, Tensors (*kernel)(const Call&),
                std::string_view declaration) {
  return {.name = name,
          .op = op,
          .kernel = [=](const Case& c, const Allocate&) { return kernel(Call(c)); },
          .correct = op == kGroupedTopK || op == kSearchsorted ? Plain : nullptr,
          .declaration = declaration};
}

}  // namespace

std::vector<Mutant> ReportedSelection() {
  return {
      Declared("bitonic-range-too-wide", kTopK, BitonicRangeTooWide,
               R"({"types": "i32 i64 f32 f64", "rank": {"first": 1, "last": 4, "step": 1},
                   "axis": {"first": -4, "last": 3, "step": 1}, "layout": "contiguous",
                   "k": {"first": 1, "last": 1048576, "step": 1}, "largest": [true, false],
                   "sorted": [true, false], "valid_only": true})"),
      Declared("half-key-not-restored", kTopK, HalfKeyNotRestored,
               R"({"types": "i32 i64 f16 f32 f64", "rank": {"first": 1, "last": 4, "step": 1},
                   "axis": {"first": -4, "last": 3, "step": 1}, "layout": "positive",
                   "k": {"first": 1, "last": 1048576, "step": 1}, "largest": [true, false],
                   "sorted": [true, false], "valid_only": true})"),
      Declared("histogram-ring-skips", kRaggedTopK, HistogramRingSkips,
               R"({"types": "f32", "index_types": "i32", "index_dtype": "i32", "layout": "rows",
                   "k": [512, 1024, 2048], "sorted": false, "values": ["nan"],
                   "valid_only": true})"),
      Declared("bias-subtracted", kGroupedTopK, BiasSubtracted,
               R"({"types": "bf16 f32", "index_types": "i32", "index_dtype": "i32",
                   "length": {"first": 32, "last": 512, "step": 32}, "layout": "contiguous",
                   "k": {"first": 1, "last": 8, "step": 1}, "groups": [1, 2, 4, 8],
                   "groups_kept": [1, 2, 3, 4], "group_score": "top2_sum", "values": ["finite"],
                   "valid_only": true})"),
      Declared("one-expert-per-thread", kGroupedTopK, OneExpertPerThread,
               R"({"types": "f32", "index_types": "i32", "index_dtype": "i32",
                   "length": {"first": 1, "last": 4096, "step": 1}, "layout": "contiguous",
                   "k": {"first": 1, "last": 16, "step": 1}, "values": ["finite"],
                   "valid_only": true})"),
      Declared("last-offset-unwritten", kSort, LastOffsetUnwritten,
               R"({"types": "f32", "index_types": "i32", "index_dtype": "i32",
                   "rank": {"first": 1, "last": 4, "step": 1}, "axis": -1, "layout": "contiguous",
                   "descending": [false, true], "stable": false, "values": ["nan"],
                   "valid_only": true})"),
      Declared("radix-key-unsigned", kSort, RadixKeyUnsigned,
               R"({"types": "bool i8 i16 i32 i64 u8 u16 u32 u64 f16 f32 f64",
                   "rank": {"first": 1, "last": 4, "step": 1},
                   "axis": {"first": -4, "last": 3, "step": 1}, "stable": [true, false],
                   "valid_only": true})"),
      Declared("table-nan-passed", kSearchsorted, TableNaNPassed,
               R"({"types": "i32 i64 f16 bf16 f32 f64", "index_types": "i32 i64",
                   "index_dtype": ["i32", "i64"], "rank": [1, 2, 3], "layout": "positive",
                   "side": ["left", "right"], "valid_only": true})"),
  };
}

}  // namespace tiebreak::mutants
