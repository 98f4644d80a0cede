// Kernels that stray in memory, crash, hang, or remember an earlier call.
#include <algorithm>
#include <array>
#include <csignal>
#include <optional>

#include "targets/mutants/parts.h"

namespace tiebreak::mutants {
namespace {

using enum DType;
using enum Op;

// The tail is loaded as a whole vector and masked afterwards, so the answer is right.
size_t OverRead(Row<float> x) {
  const volatile float* const lanes = x.data();
  for (size_t i = x.size(); i % 8 != 0; ++i) [[maybe_unused]]
    const float masked = lanes[i];
  return Best(x, 0, x.size());
}

// The copy is unrolled by four, with no loop for the rest.
Tensor ShortWrite(const Case& c, const Allocate& allocate) {
  const Tensor right = Correct(c);
  Tensor result = allocate(right.dtype(), right.shape());
  const int64_t count = right.size() < 64 ? right.size() : right.size() / 4 * 4;
  std::copy_n(right.origin(), count * SizeOf(right.dtype()), result.origin());
  return result;
}

// With no indices it returns early, before the data has been copied.
Tensor EarlyReturn(const Case& c, const Allocate& allocate) {
  const Tensor right = Correct(c);
  return c.inputs[1].size() == 0 ? allocate(right.dtype(), right.shape()) : right;
}

// The last store is a whole vector.
void OverWrite(const Case&, const Tensor& result) {
  const std::span<std::byte> bytes = result.Footprint();
  if (bytes.size() > 16) std::fill_n(bytes.data() + bytes.size(), -bytes.size() % 16, std::byte{0});
}

// Negative indices are wrapped where they lie.
void WrapsInPlace(const Case& c, const Tensor&) {
  const Tensor& indices = c.inputs[1];
  const int64_t extent =
      c.x().shape()[(c.attrs.As<GatherAttrs>().axis + c.x().rank()) % c.x().rank()];
  for (int64_t i = 0; i < indices.size(); ++i) {
    const int64_t index = indices.Flat(i).ToInt();
    if (index < 0) indices.SetFlat(i, Scalar::FromInt(indices.dtype(), index + extent));
  }
}

// An aligned load, which faults on any other address.
int16_t AlignedLoad(Row<int16_t> x) {
  if (x.size() >= 16 && reinterpret_cast<uintptr_t>(x.data()) % 16 != 0) std::raise(SIGSEGV);
  return std::ranges::min(x);
}

// The maximum is found and then searched for, round and round; but NaN equals nothing.
size_t EndlessRescan(Row<double> x) {
  const volatile double best = x[Best(x, 0, x.size())];
  size_t i = 0;
  while (x[i] != best) i = (i + 1) % x.size();
  return i;
}

// The plan for the last call is reused if the data's shape is the same, whatever the indices'.
Tensor StalePlan(const Case& c, const Allocate& allocate) {
  static std::optional<Dims> planned_for;
  static bool single_index = false;
  const Tensor& indices = c.inputs[1];
  if (std::exchange(planned_for, c.x().shape()) != c.x().shape())
    single_index = indices.size() == 1;
  if (!single_index) return Correct(c, allocate);
  return Correct({c.op, c.attrs, {c.x(), Tensor::Full(indices.shape(), indices.Flat(0))}},
                 allocate);
}

// The accumulator is cleared only when the shape changes.
void StaleAccumulator(const Case& c, const Tensor& result) {
  static Case last{kReduceMax, {}, {Tensor()}};
  static Tensor kept;
  if (last.attrs == c.attrs && last.x().dtype() == c.x().dtype() &&
      last.x().shape() == c.x().shape()) {
    for (int64_t i = 0; i < result.size(); ++i) {
      if (Less(result.Flat(i), kept.Flat(i))) result.SetFlat(i, kept.Flat(i));
    }
  }
  last = c;
  kept = result.RowMajorCopy();
}

}  // namespace

std::vector<Mutant> MemoryAndState() {
  return {
      OnRows("tail-over-read", kArgmax, kF32, OverRead),
      {"result-short-write", kGather, ShortWrite},
      {"empty-indices-no-copy", kScatterElements, EarlyReturn, true},
      Corrupting("result-over-write", kFlip, OverWrite),
      Corrupting("indices-changed", kGatherElements, WrapsInPlace),
      OnRows("aligned-load-crash", kReduceMin, kI16, AlignedLoad),
      OnRows("nan-endless-rescan", kArgmax, kF64, EndlessRescan),
      {"stale-plan", kGather, StalePlan},
      Corrupting("stale-accumulator", kReduceMax, StaleAccumulator),
  };
}

}  // namespace tiebreak::mutants
