// Reductions that are right until a length, a total size or a rank is reached.
#include <algorithm>

#include "targets/mutants/parts.h"

namespace tiebreak::mutants {
namespace {

using enum DType;
using enum Op;

template <class T>
size_t IndexInLane(Row<T> x) {
  return static_cast<std::make_unsigned_t<T>>(Best(x, 0, x.size()));
}

// Each lane counts vectors in its own type.
template <class T>
size_t VectorCounter(Row<T> x) {
  constexpr size_t kLanes = 32 / sizeof(T);
  const size_t best = Best(x, 0, x.size(), Below<T>);
  return static_cast<T>(best / kLanes) * kLanes + best % kLanes;
}

size_t IndexInFloat(Row<float> x) {
  return static_cast<size_t>(static_cast<float>(Best(x, 0, x.size())));
}

// Of equal blocks, the later one wins.
size_t BlockMerge(Row<float> x) {
  constexpr size_t kBlock = 8192;
  size_t best = 0;
  for (size_t begin = 0; begin < x.size(); begin += kBlock) {
    const size_t rival = Best(x, begin, std::min(begin + kBlock, x.size()));
    if (!Above(x[best], x[rival])) best = rival;
  }
  return best;
}

// A long row is shared equally between three threads, and nobody takes the remainder.
int32_t DroppedRemainder(Row<int32_t> x) {
  return std::ranges::max(x.first(x.size() < 50'000 ? x.size() : x.size() / 3 * 3));
}

// Above a total size, a faster path that ignores NaN takes over.
void LargeTotalSkipsNaN(Case& c) {
  if (c.x().dtype() != kF32 || c.x().size() < 4096 || c.x().rank() < 2) return;
  c.inputs[0] =
      Changed(c.x(), kF32, [](Scalar x) { return x.IsNaN() ? Scalar::Highest(kF32) : x; });
}

// The loop that peels elements up to a 32-byte boundary starts one too late.
size_t PeeledHead(Row<double> x) {
  const bool peels = x.size() >= 64 && reinterpret_cast<uintptr_t>(x.data()) % 32 != 0;
  return Best(x, peels ? 1 : 0, x.size());
}

// The table of strides has room for six axes, and later ones get a stride of 0.
void SixAxes(Case& c) {
  Dims strides = c.x().strides();
  for (int axis = 6; axis < strides.size(); ++axis) strides[axis] = 0;
  c.inputs[0] = Tensor(c.x().dtype(), c.x().shape(), strides, c.x().origin());
}

// The row is cut into pieces of 2^31 bytes, and the piece's start is not added back.
size_t PieceOffset(Row<float> x) { return Best(x, 0, x.size()) % (size_t{1} << 29); }

int32_t ByteCountIn32Bits(Row<int32_t> x) {
  const size_t count = static_cast<uint32_t>(x.size_bytes()) / sizeof(int32_t);
  return std::ranges::max(x.first(std::max<size_t>(count, 1)));
}

Mutant Huge(Mutant mutant) {
  mutant.huge = true;
  return mutant;
}

}  // namespace

std::vector<Mutant> Sizes() {
  return {
      OnRows("index-in-u8", kArgmax, kU8, IndexInLane<uint8_t>),
      OnRows("index-in-i16", kArgmax, kI16, IndexInLane<int16_t>),
      OnRows("vector-count-in-u8", kArgmin, kU8, VectorCounter<uint8_t>),
      OnRows("vector-count-in-u16", kArgmin, kU16, VectorCounter<uint16_t>),
      OnRows("index-in-f32", kArgmax, kF32, IndexInFloat),
      OnRows("tie-across-blocks", kArgmax, kF32, BlockMerge),
      OnRows("threads-drop-remainder", kReduceMax, kI32, DroppedRemainder),
      Misreading("large-total-skips-nan", kReduceMin, LargeTotalSkipsNaN),
      OnRows("misaligned-head-skipped", kArgmax, kF64, PeeledHead),
      Misreading("rank-above-six", kReduceMax, SixAxes),
      Huge(OnRows("piece-offset-lost", kArgmax, kF32, PieceOffset)),
      Huge(OnRows("byte-count-in-32-bits", kReduceMax, kI32, ByteCountIn32Bits)),
  };
}

}  // namespace tiebreak::mutants
