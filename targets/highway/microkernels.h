// The vector loops, as one table per instruction set.
//
// Only these microkernels are compiled for each instruction set. The drivers that check a call and
// walk its shapes are compiled once, which keeps the build short. No microkernel touches a byte
// outside the elements it is given.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "core/attrs/scatter.h"
#include "targets/highway/keys.h"

namespace tiebreak::highway {

// The most elements that drivers stage at a time; a few such arrays fit in the first-level cache.
inline constexpr int64_t kTile = 1024;

// `count` searches, each among `length` elements. One of the two is contiguous in memory, and
// `stride` elements separate neighbours along the other.
struct Search {
  DType dtype;
  KeyRule rule;
  Tie tie;
  const std::byte* data;
  int64_t count;
  int64_t length;
  int64_t stride;
  // For columns alone: the same again in each of several planes, whose answers follow one another.
  int64_t planes = 1;
  int64_t plane_stride = 0;
};

struct SearchMicrokernels {
  void (*winners)(const Search&, int64_t* steps);
  void (*values)(const Search&, std::byte* elements);
};

struct IndexMicrokernels {
  // From any integer type but i64. A u64 past the range of int64_t saturates.
  void (*widen)(DType, const std::byte* indices, int64_t count, int64_t* wide);
  // Adds `extent` to negative indices. False if any then lies outside [0, extent).
  bool (*wrap)(const int64_t* indices, int64_t count, int64_t extent, int64_t* wrapped);
  // values[i] = first + i * step.
  void (*ramp)(int64_t first, int64_t step, int64_t count, int64_t* values);
  // As `wrap`, and then offsets += wrapped * stride.
  bool (*locate)(const int64_t* indices, int64_t count, int64_t extent, int64_t stride,
                 int64_t* offsets);
  // Replaces each of the non-negative `values` by its quotient.
  void (*divide)(int64_t* values, int64_t count, int64_t divisor, int64_t* remainders);
  // offsets += digits * stride.
  void (*advance)(const int64_t* digits, int64_t count, int64_t stride, int64_t* offsets);
  // These move elements of `size` bytes. Offsets are not negative, and 0 is readable.
  void (*gather)(int size, const std::byte* from, const int64_t* offsets, int64_t count,
                 std::byte* to);
  void (*reverse)(int size, const std::byte* from, int64_t count, std::byte* to);
  // For each of the `cells`, copies the `count` elements that lie `stride` apart from that offset
  // on, to rows that are `pitch` apart. It may also load what lies between those elements.
  void (*stage)(int size, const std::byte* from, std::span<const int64_t> cells, int64_t stride,
                int64_t count, int64_t pitch, std::byte* to);
  size_t (*vector_bits)();
};

struct ArithmeticMicrokernels {
  // Between f16 or bf16 and f32.
  void (*promote)(DType, const std::byte* halves, int64_t count, float* floats);
  void (*demote)(DType, const float* floats, int64_t count, std::byte* halves);
  // Applies updates[i] to elements[i]. Add and mul take neither bool nor the 16-bit floats.
  void (*combine)(DType, Reduction, const std::byte* updates, int64_t count, std::byte* elements);
};

// Of some logits. The sum is 0 if all are -inf, and NaN if any is NaN or +inf.
struct SoftmaxTotals {
  double largest = -HUGE_VAL;
  double sum = 0;  // Of exp(logit - largest).
  double of_logits = 0;
};

// exp(logit - origin) * scale + offset, times the slope of any soft cap that gave the logit.
struct ScaledExp {
  double origin;  // No logit is greater.
  double scale = 1;
  double offset = 0;
  double softcap = 0;
};

// For float or double. Each may write over its input.
template <class T>
struct RealMicrokernels {
  SoftmaxTotals (*totals)(const T* logits, int64_t count);
  void (*exponentiate)(const T* logits, int64_t count, ScaledExp, T* to);
  // softcap * tanh(logit / softcap).
  void (*cap)(const T* logits, int64_t count, T softcap, T* to);
  void (*sigmoid)(const T* logits, int64_t count, T* to);
  void (*sigmoid_loss)(const T* logits, const std::byte* conditions, int64_t count, T* to);
};
using BothRealMicrokernels = std::pair<RealMicrokernels<float>, RealMicrokernels<double>>;

// Running winners down the columns of a dense [planes, length, columns], none of which is 0.
struct Scanning {
  DType dtype;
  KeyRule rule;
  Tie tie;
  const std::byte* data;
  int64_t planes;
  int64_t length;
  int64_t columns;
};
using ScanMicrokernel = void (*)(const Scanning&, std::byte* values, int64_t* indices);

// The best `k`, from 1 to `length`, in each of `count` contiguous rows that lie `stride` apart.
struct Selection {
  DType dtype;
  Direction direction;  // In either, NaN is the greatest value.
  const std::byte* data;
  int64_t count;
  int64_t length;
  int64_t stride;
  int64_t k;
  bool sorted;  // If not, they come in the order of their indices, unless k is at most 64.
};

// Writes k indices for each row, and their values unless that is null. Its memory grows with k and
// with the square root of k times the length.
using SelectMicrokernel = void (*)(const Selection&, int64_t* indices, std::byte* values);

struct Isa {
  std::string name;            // Highway's, in lower case.
  SearchMicrokernels rows;     // Each search is contiguous.
  SearchMicrokernels columns;  // Neighbouring searches are.
  IndexMicrokernels index;
  ArithmeticMicrokernels arithmetic;
  BothRealMicrokernels reals;
  ScanMicrokernel scan;
  SelectMicrokernel select;
};

// How far ahead to prefetch memory that is read in order, or 0 on a CPU that is better left alone.
int64_t ReadAheadBytes();

// The instruction sets that were compiled and that this CPU runs, best first.
std::span<const Isa> RunnableIsas();

// `target` is one of Highway's HWY_AVX2 and so on.
SearchMicrokernels RowMicrokernelsFor(int64_t target);
SearchMicrokernels ColumnMicrokernelsFor(int64_t target);
IndexMicrokernels IndexMicrokernelsFor(int64_t target);
ArithmeticMicrokernels ArithmeticMicrokernelsFor(int64_t target);
BothRealMicrokernels RealMicrokernelsFor(int64_t target);
ScanMicrokernel ScanMicrokernelFor(int64_t target);
SelectMicrokernel SelectMicrokernelFor(int64_t target);

// The body of each of those: returns the `kMicrokernels` that the file defined for `target`.
// Highway may visit a target twice, so this cannot be a switch.
#define TIEBREAK_RETURN_MICROKERNELS_IF(TARGET, NAMESPACE) \
  if (target == (TARGET)) return NAMESPACE::kMicrokernels;
#define TIEBREAK_RETURN_MICROKERNELS() \
  HWY_VISIT_TARGETS(TIEBREAK_RETURN_MICROKERNELS_IF) return {}

// Calls `visit` with a zero of the unsigned type that has `size` bytes.
template <class Visitor>
void VisitUnsigned(int size, const Visitor& visit) {
  if (size == 1) return visit(uint8_t{});
  if (size == 2) return visit(uint16_t{});
  return size == 4 ? visit(uint32_t{}) : visit(uint64_t{});
}

}  // namespace tiebreak::highway
