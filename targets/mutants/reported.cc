// Faults from public bug reports on reductions, scans, indexing, pooling and losses. Memory that
// the real kernel left unwritten, or read out of bounds, holds zeros here.
#include "targets/mutants/fast_paths.h"

namespace tiebreak::mutants {
namespace {

using enum DType;
using enum Op;

// A transposed matrix is reduced in tiles of 8 by 8, and the index is that of the tile alone.
// https://github.com/pytorch/pytorch/pull/179525
Tensors TileIndexOnly(const Call& c) {
  if (!c.Matrix() || c.x().strides()[0] != 1 || c.x().strides()[1] < c.outer || c.outer < 8 ||
      c.length < 8)
    return CorrectResults(c);
  const Tensors results = CorrectResults(c);
  return {results[0], Changed(results[1], results[1].dtype(), [](Scalar index) {
            return Scalar::FromInt(index.dtype, index.ToInt() / 8 * 8);
          })};
}

// The kernel for long, narrow columns adds an unsigned lane to the offset, so a negative one wraps.
// https://github.com/ml-explore/mlx/pull/4529
Tensors NegativeOffsetWraps(const Call& c) {
  const Tensors results = CorrectResults(c);
  if (c.length < 1024 || c.inner < 2 || c.inner >= 32) return results;
  const Dims& shape = c.x().shape();
  const Tensor first =
      c.x().Slice(Dims::Filled(shape.size(), 0), Dims::Filled(c.axis, 1) + shape.From(c.axis));
  if (!first.IsRowMajor()) return results;
  for (int64_t i = 0; const Dims& at : Coordinates(shape.Sub(0, c.axis))) {
    int64_t offset = 0;
    for (int axis = 0; axis < c.axis; ++axis) offset += at[axis] * c.x().strides()[axis];
    for (const int64_t end = i + c.inner; i < end; ++i) {
      if (offset < 0) results[0].SetFlat(i, {c.dtype, 0});
    }
  }
  return results;
}

// Whether a running maximum moves from `best` to a later `value`.
[[gnu::always_inline]] inline bool Replaces(Scalar value, Scalar best, Tie tie) {
  if (value.IsNaN() || best.IsNaN()) return value.IsNaN() && (tie == Tie::kLast || !best.IsNaN());
  return tie == Tie::kLast ? !Less(value, best) : Less(best, value);
}

// Every row but the first starts afresh each `restart` elements.
Tensors RunningMax(const Call& c, int64_t restart) {
  const auto& attrs = c.attrs.As<ScanAttrs>();
  Require(c.axis >= 0, "the axis is out of range");
  Require(IsInteger(attrs.index_dtype), "index_dtype must be an integer type");
  const int64_t most = Scalar::Highest(attrs.index_dtype).ToInt();
  const Tensor values = c.x().RowMajorCopy();
  const Tensor indices = Tensor::Uninitialized(attrs.index_dtype, values.shape());
  std::vector<std::pair<Scalar, int64_t>> bests(values.size() == 0 ? 0 : c.inner);
  for (int64_t i = 0; i < values.size();) {
    for (int64_t step = 0, start = 0; step < c.length; ++step) {
      if (step - start == restart) start = step;
      for (auto& [best, where] : bests) {
        const Scalar value = values.Flat(i);
        const bool fresh = step == start && (step == 0 || i != step * c.inner);
        if (fresh || Replaces(value, best, attrs.tie)) {
          Require(step <= most, "an index does not fit");
          best = value;
          where = step;
        }
        values.SetFlat(i, best);
        indices.SetFlat(i++, {attrs.index_dtype, static_cast<uint64_t>(where)});
      }
    }
  }
  return {values, indices};
}

Tensors Cummax(const Case& c) { return RunningMax(Call(c), INT64_MAX); }

// A scan in three levels of 1,024 applies the top level's carries without the row's offset, so
// later rows never get theirs. The report is of sums and products.
// https://github.com/IntelPython/dpnp/pull/3063
Tensors TopCarryMisplaced(const Call& c) { return RunningMax(c, 1024 * 1024); }

// An axis of extent 1 is contiguous whatever its stride, and the scan goes by that stride, so a
// padded one leaves it nothing to do.
// https://github.com/ml-explore/mlx/pull/4139
Tensors UnitAxisStride(const Call& c) {
  Tensors results = Cummax(c);
  if (c.length != 1 || !c.x().IsRowMajor() || c.x().strides()[c.axis] <= c.x().size())
    return results;
  return {Tensor::Zeros(c.dtype, c.x().shape()), results[1]};
}

// With one index for each batch, a later axis passes for the first, and the copy of whole 16-byte
// slices adds no offset for the batch.
// https://github.com/pytorch/pytorch/issues/151978
Tensors UnitIndexAxisCollapsed(const Call& c) {
  const Tensor& indices = c.inputs[1];
  const Dims& shape = c.x().shape();
  bool slices = c.inner > 1 && c.inner * SizeOf(c.dtype) % 16 == 0 && c.x().IsRowMajor() &&
                reinterpret_cast<uintptr_t>(c.x().origin()) % 16 == 0 &&
                indices.shape().From(c.axis) == shape.With(c.axis, 1).From(c.axis);
  for (int axis = c.axis + 1; axis < shape.size(); ++axis)
    slices &= shape[axis] == 1 || indices.strides()[axis] == 0;
  if (!slices) return CorrectResults(c);
  const Tensor first =
      c.x().Slice(Dims::Filled(shape.size(), 0), Dims::Filled(c.axis, 1) + shape.From(c.axis));
  return CorrectResults({c.op, c.attrs, {first.Expanded(shape), indices}});
}

// A float maximum is an integer atomic chosen by `x >= 0`, so -0 acts as the lowest integer.
// https://github.com/triton-lang/triton/issues/6376
Tensors NegativeZeroIsLowest(const Call& c) {
  if (!IsFloat(c.dtype) || c.attrs.As<ScatterAttrs>().reduction != Reduction::kMax)
    return CorrectResults(c);
  const Tensor updates = Changed(c.inputs[2], c.dtype, [](Scalar value) {
    return value.IsZero() && value.HasSignBit() ? Scalar::Lowest(value.dtype) : value;
  });
  return CorrectResults({c.op, c.attrs, {c.x(), c.inputs[1], updates}});
}

// The updates are addressed as if a single leading axis counted them.
// https://github.com/tracel-ai/burn/issues/5195
Tensors OneAxisOfUpdates(const Call& c) {
  const int batch_rank = c.inputs[1].rank() - 1;
  if (batch_rank < 2 || c.inputs[2].size() == 0) return CorrectResults(c);
  const Tensor given = c.inputs[2].RowMajorCopy();
  const Dims assumed =
      Dims{ElementCount(given.shape().Sub(0, batch_rank))} + given.shape().From(batch_rank);
  const Tensor read = Tensor::Zeros(c.dtype, given.shape());
  for (int64_t i = 0; const Dims& at : Coordinates(assumed)) {
    int64_t offset = 0;
    for (int axis = 0; axis < at.size(); ++axis) offset += at[axis] * given.strides()[axis];
    if (offset < given.size()) read.SetFlat(i, given.Flat(offset));
    ++i;
  }
  return CorrectResults({c.op, c.attrs, {c.x(), c.inputs[1], read}});
}

// Both results share a type, so for f16 data each index is rounded to f16.
// https://github.com/opencv/opencv/issues/15996
Tensors IndexInDataType(const Call& c) {
  Tensors results = CorrectResults(c);
  if (c.dtype != kF16) return results;
  return {results[0], Changed(results[1], results[1].dtype(), [](Scalar index) {
            const Scalar half = Scalar::FromInt(kF16, index.ToInt());
            return Scalar::FromInt(
                index.dtype, half.IsInfinite() ? INT32_MAX : static_cast<int64_t>(half.ToDouble()));
          })};
}

// The position in a matrix of each row's target, or nothing for any other call.
std::vector<int64_t> TargetPositions(const Call& c) {
  const Tensor& targets = c.inputs[1];
  if (c.x().rank() != 2 || targets.rank() == 0 || targets.size() != c.x().shape()[0] ||
      targets.shape()[0] != targets.size())
    return {};
  const int64_t n = c.x().shape()[1];
  std::vector<int64_t> positions;
  for (const Scalar target : targets)
    positions.push_back(std::ssize(positions) * n + (target.ToInt() + n) % n);
  return positions;
}

// The maximum is added back to the logarithm before the target's logit is taken away, so an offset
// that all logits share rounds the loss off.
// https://github.com/ml-explore/mlx/pull/4188
Tensors MaximumAddedBack(const Call& c) {
  const Tensor losses = Correct(c);
  if (c.dtype == kF64) return {losses};
  for (int64_t row = 0; const int64_t position : TargetPositions(c)) {
    const auto logit = static_cast<float>(c.x().Flat(position).ToDouble());
    const float log_sum = static_cast<float>(losses.Flat(row).ToDouble()) + logit;
    if (std::isfinite(log_sum)) losses.SetFlat(row, Scalar::FromDouble(c.dtype, log_sum - logit));
    ++row;
  }
  return {losses};
}

// The target's probability is stored in the tensor's type and read back before 1 is taken away.
// https://github.com/linkedin/Liger-Kernel/pull/1329
Tensors ProbabilityRoundedFirst(const Call& c) {
  const Tensor gradient = Correct(c);
  if (SizeOf(c.dtype) != 2) return {gradient};
  for (const int64_t position : TargetPositions(c)) {
    const Scalar stored = Scalar::FromDouble(c.dtype, gradient.Flat(position).ToDouble() + 1);
    gradient.SetFlat(position, Scalar::FromDouble(c.dtype, stored.ToDouble() - 1));
  }
  return {gradient};
}

Mutant Declared(std::string_view name, Op op, Tensors (*kernel)(const Call&),
                std::string_view declaration) {
  return {.name = name,
          .op = op,
          .kernel = [=](const Case& c, const Allocate&) { return kernel(Call(c)); },
          .correct = op == kCummax ? Cummax : nullptr,
          .declaration = declaration};
}

}  // namespace

std::vector<Mutant> Reported() {
  return {
      Declared("tile-index-only", kMaxWithIndex, TileIndexOnly,
               R"({"types": "f32 f64", "rank": 2, "axis": [0, 1], "layout": "positive",
                   "valid_only": true})"),
      Declared("negative-offset-wraps", kReduceMax, NegativeOffsetWraps,
               R"({"types": "i32 i64 f16 bf16 f32", "rank": {"first": 1, "last": 4, "step": 1},
                   "axis": {"first": 0, "last": 3, "step": 1}, "keepdims": [false, true],
                   "valid_only": true})"),
      Declared("top-carry-misplaced", kCummax, TopCarryMisplaced,
               R"({"types": "i32 i64 f32 f64", "rank": [1, 2, 3], "axis": [0, 1, 2],
                   "valid_only": true})"),
      Declared("unit-axis-stride", kCummax, UnitAxisStride,
               R"({"types": "i32 i64 f16 bf16 f32", "rank": {"first": 1, "last": 4, "step": 1},
                   "axis": {"first": 0, "last": 3, "step": 1}, "valid_only": true})"),
      Declared("unit-index-axis-collapsed", kGatherElements, UnitIndexAxisCollapsed,
               R"({"types": "i32 i64 f16 bf16 f32 f64", "index_types": "i64",
                   "rank": {"first": 1, "last": 4, "step": 1},
                   "axis": {"first": -4, "last": 3, "step": 1}, "layout": "positive",
                   "values": ["negative-index"], "valid_only": true})"),
      Declared("atomic-max-negative-zero", kScatterElements, NegativeZeroIsLowest,
               R"({"types": "i32 f32", "index_types": "i32 i64", "rank": 2, "axis": [0, 1],
                   "reduction": ["add", "max"], "layout": "positive",
                   "values": ["nan", "negative-index"], "valid_only": true})"),
      Declared("one-axis-of-updates", kScatterNd, OneAxisOfUpdates,
               R"({"types": "i32 f16 f32", "index_types": "i32 i64",
                   "rank": {"first": 1, "last": 6, "step": 1}, "reduction": ["none", "add"],
                   "layout": "positive", "values": ["negative-index"], "valid_only": true})"),
      Declared("pool-index-in-f16", kMaxPool, IndexInDataType,
               R"({"types": "f16 f32", "rank": 4, "layout": "contiguous",
                   "window": [[1, 1, 2, 2], [1, 1, 3, 3]], "stride": [[1, 1, 1, 1], [1, 1, 2, 2]],
                   "padding": [[[0, 0], [0, 0], [0, 0], [0, 0]], [[0, 0], [0, 0], [1, 1], [1, 1]]],
                   "border": "ignore", "index": "plane", "valid_only": true})"),
      Declared("maximum-added-back", kSoftmaxCrossEntropy, MaximumAddedBack,
               R"({"types": "f16 bf16 f32", "index_types": "i32 i64", "rank": 2, "axis": -1,
                   "values": ["negative-index"], "valid_only": true})"),
      Declared("probability-rounded-first", kSoftmaxCrossEntropyGrad, ProbabilityRoundedFirst,
               R"({"types": "f16 bf16 f32", "index_types": "i64", "rank": 2, "axis": -1,
                   "layout": "rows", "values": ["negative-index"], "valid_only": true})"),
  };
}

}  // namespace tiebreak::mutants
