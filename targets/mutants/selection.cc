// Faults of top-k and sort, and of the other operators that give values with their indices.
#include <algorithm>
#include <bit>
#include <numeric>

#include "targets/mutants/parts.h"

namespace tiebreak::mutants {
namespace {

using enum DType;
using enum Op;
using Indices = std::vector<int64_t>;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

Indices Iota(size_t count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// The first k of `among`, in a stable order.
template <class Before>
Indices FirstOf(Indices among, size_t k, const Before& before) {
  std::ranges::stable_sort(among, before);
  among.resize(std::min(k, among.size()));
  return among;
}

Indices TopAmong(Row<float> x, size_t k, const Indices& among) {
  return FirstOf(among, k, [&](int64_t a, int64_t b) { return Above(x[a], x[b]); });
}

Indices Top(Row<float> x, size_t k) {
  const Tensor row(kF32, {std::ssize(x)}, {1},
                   reinterpret_cast<std::byte*>(const_cast<float*>(x.data())));
  const Tensor indices =
      CorrectResults({kTopK, SelectAttrs{.k = static_cast<int64_t>(k)}, {row}})[1];
  const auto* const first = reinterpret_cast<const int64_t*>(indices.origin());
  return {first, first + k};
}

Indices Rising(Row<float> x, const Indices& among) {
  return FirstOf(among, among.size(), [&](int64_t a, int64_t b) { return Above(x[b], x[a]); });
}

// The usual radix key, in which a NaN lies beyond the infinity of its sign and -0 is below +0.
uint32_t RadixKey(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return std::signbit(value) ? ~bits : bits | 0x80000000U;
}
uint32_t RightKey(float value) { return std::isnan(value) ? ~0U : RadixKey(value + 0.0F); }

Indices TopByKey(Row<float> x, size_t k, uint32_t (*key)(float)) {
  Indices all = Iota(x.size());
  const auto rank = [&](int64_t i) { return std::pair(~key(x[i]), i); };
  std::ranges::nth_element(all, all.begin() + static_cast<int64_t>(k), {}, rank);
  all.resize(k);
  std::ranges::sort(all, {}, rank);
  return all;
}

// The row is padded to whole warps with -inf, and the padding is visited first.
Indices PaddingTies(Row<float> x, size_t k) {
  Indices top = Top(x, k);
  int64_t pad = std::ssize(x);
  for (int64_t& index : top) {
    if (x[index] == -kInfinity && pad % 32 != 0) index = pad++;
  }
  return top;
}

// Each round takes the argmax, and overwrites it with -inf.
Indices RepeatedArgmax(Row<float> x, size_t k) {
  if (k > 16) return Top(x, k);
  std::vector<float> rest(x.begin(), x.end());
  Indices top;
  while (top.size() < k) {
    top.push_back(static_cast<int64_t>(Best<float>(rest, 0, rest.size())));
    rest[top.back()] = -kInfinity;
  }
  return top;
}

// Radix select, with room for 2,048 candidates from the bucket that holds the k-th place.
Indices BucketOverflow(Row<float> x, size_t k) {
  if (k > 2048) return Top(x, k);
  const uint32_t bucket = RightKey(x[Top(x, k).back()]) >> 21;
  Indices kept;
  for (size_t i = 0, room = 2048; i < x.size(); ++i) {
    const uint32_t own = RightKey(x[i]) >> 21;
    if (own < bucket || (own == bucket && room == 0)) continue;
    kept.push_back(static_cast<int64_t>(i));
    room -= own == bucket ? 1 : 0;
  }
  return TopAmong(x, k, kept);
}

Indices SignedNaNKey(Row<float> x, size_t k) {
  return TopByKey(x, k, [](float v) { return std::isnan(v) && std::signbit(v) ? 0 : RightKey(v); });
}
Indices SignedZeroKey(Row<float> x, size_t k) {
  return TopByKey(x, k, [](float v) { return std::isnan(v) ? ~0U : RadixKey(v); });
}
// The last of four radix passes is left out.
Indices LowByteIgnored(Row<float> x, size_t k) {
  return TopByKey(x, k,
                  [](float v) { return std::isnormal(v) ? RightKey(v) >> 8 << 8 : RightKey(v); });
}

// A heap takes over where k is small beside n, and an equal element replaces its top.
Indices HeapTakesLaterTie(Row<float> x, size_t k) {
  Indices top = Top(x, k);
  for (size_t i = top.back(); k * 64 <= x.size() && i < x.size(); ++i) {
    if (x[i] == x[top.back()]) top.back() = static_cast<int64_t>(i);
  }
  return top;
}

// Each block of 1,024 sends on only its best 32.
Indices BlockQuota(Row<float> x, size_t k) {
  if (x.size() < 4096 || k > 128) return Top(x, k);
  Indices finalists;
  for (size_t first = 0; first < x.size(); first += 1024) {
    const Row<float> block = x.subspan(first, std::min<size_t>(1024, x.size() - first));
    for (const int64_t index : Top(block, std::min<size_t>(32, block.size())))
      finalists.push_back(static_cast<int64_t>(first) + index);
  }
  return TopAmong(x, k, finalists);
}

Indices IndexIn16Bits(Row<float> x, size_t k) {
  Indices top = Top(x, k);
  for (int64_t& index : top) index &= 0xffff;
  return top;
}

// The grid has at most 128 blocks of 4,096.
Indices GridCapped(Row<float> x, size_t k) {
  constexpr size_t kReach = 128 * 4096;
  return Top(k <= kReach ? x.first(std::min(x.size(), kReach)) : x, k);
}

// Past k = 256 the winners are sorted in two halves, which are never merged.
Indices HalvesUnmerged(Row<float> x, size_t k) {
  Indices top = Top(x, k);
  if (k <= 256) return top;
  std::ranges::sort(top);
  const auto before = [&](int64_t a, int64_t b) { return Above(x[a], x[b]); };
  std::stable_sort(top.begin(), top.begin() + 256, before);
  std::stable_sort(top.begin() + 256, top.end(), before);
  return top;
}

// Only one element equal to the k-th is written, so the rest of a plateau keeps that index.
Indices PlateauUnfilled(Row<float> x, size_t k) {
  Indices top = Top(x, k);
  const float last = x[top.back()];
  const auto first = std::ranges::find(top, last, [&](int64_t i) { return x[i]; });
  if (top.end() - first > 8) std::fill(first, top.end(), *first);
  return top;
}

// Past 2,048 elements, a merge takes from the right on a tie.
Indices MergeUnstable(Row<float> x, size_t) {
  Indices order = Iota(x.size());
  if (x.size() > 2048) std::ranges::rotate(order, order.begin() + 2048);
  return Rising(x, order);
}

// An insertion sort on `<` for short rows, which a NaN stops.
Indices NaNBlocksInsertion(Row<float> x, size_t) {
  Indices order = Iota(x.size());
  if (x.size() > 16) return Rising(x, order);
  for (size_t i = 1; i < order.size(); ++i) {
    for (size_t j = i; j > 0 && x[order[j]] < x[order[j - 1]]; --j)
      std::swap(order[j], order[j - 1]);
  }
  return order;
}

// A bitonic network pads to a power of two with +inf, which sorts before NaN.
Indices NetworkPadding(Row<float> x, size_t) {
  std::vector<float> padded(x.begin(), x.end());
  padded.resize(x.size() <= 1024 ? std::bit_ceil(x.size()) : x.size(), kInfinity);
  Indices order = Rising(padded, Iota(padded.size()));
  order.resize(x.size());
  return order;
}

// A faulty kernel for rows of f32, in the default direction. Any other call is answered correctly.
Mutant Selecting(std::string_view name, Op op, Indices (*kernel)(Row<float>, size_t k)) {
  return {name, op, [=](const Case& c, const Allocate&) {
            const auto& attrs = c.attrs.As<SelectAttrs>();
            Tensors results = CorrectResults(c);
            if (c.x().dtype() != kF32 || !attrs.largest || attrs.descending) return results;
            const int axis = static_cast<int>((attrs.axis + c.x().rank()) % c.x().rank());
            const Dims last = Dims::Iota(c.x().rank()).Without(axis) + Dims{axis};
            const Tensor rows = c.x().Transposed(last).RowMajorCopy();
            const Tensor values = results[0].Transposed(last);
            const Tensor indices = results[1].Transposed(last);
            const int64_t n = rows.shape().back();
            if (n > Scalar::Highest(indices.dtype()).ToInt()) return results;
            for (int64_t first = 0, place = 0; first < rows.size(); first += n) {
              const Row<float> x(reinterpret_cast<const float*>(rows.origin()) + first, n);
              for (const int64_t index : kernel(x, values.shape().back())) {
                if (index < n) values.SetFlat(place, rows.Flat(first + index));
                indices.SetFlat(place++, Scalar::FromInt(indices.dtype(), index));
              }
            }
            return results;
          }};
}

// The smallest are the largest of the negated values, and the lowest integer is its own negation.
Tensors SmallestByNegation(const Case& c, const Allocate&) {
  SelectAttrs attrs = c.attrs.As<SelectAttrs>();
  if (c.x().dtype() != kI32 || std::exchange(attrs.largest, true)) return CorrectResults(c);
  const auto negated = [](Scalar value) { return Scalar::FromInt(kI32, -value.ToInt()); };
  const Tensors results = CorrectResults({c.op, attrs, {Changed(c.x(), kI32, negated)}});
  return {Changed(results[0], kI32, negated), results[1]};
}

Tensors DescendingByReversal(const Case& c, const Allocate&) {
  SelectAttrs attrs = c.attrs.As<SelectAttrs>();
  if (!std::exchange(attrs.descending, false)) return CorrectResults(c);
  Tensors results = CorrectResults({c.op, attrs, c.inputs});
  for (Tensor& result : results)
    result = result.Reversed((attrs.axis + c.x().rank()) % c.x().rank());
  return results;
}

// Loads are four elements wide, and the last is not masked.
void LengthRoundedUp(Case& c) {
  c.inputs[1] = Changed(c.inputs[1], kI64, [&](Scalar length) {
    return I64(std::min((length.ToInt() + 3) / 4 * 4, c.x().shape()[1]));
  });
}

// Rows are taken in eights, which share the length of the first.
void LengthOfFirstRow(Case& c) {
  const Tensor lengths = c.inputs[1].RowMajorCopy();
  for (int64_t row = 0; lengths.size() >= 8 && row < lengths.size(); ++row)
    lengths.SetFlat(row, lengths.Flat(row / 8 * 8));
  c.inputs[1] = lengths;
}

void PaddedWithZero(const Case&, const Tensor& indices) {
  for (int64_t i = 0; i < indices.size(); ++i) {
    if (indices.Flat(i).ToInt() < 0) indices.SetFlat(i, {indices.dtype(), 0});
  }
}

// A row of at most k is all chosen, so it is not looked at.
void ShortRowUnsorted(const Case& c, const Tensor& indices) {
  for (int64_t row = 0; row < indices.shape()[0]; ++row) {
    const int64_t length = c.inputs[1].Flat(row).ToInt();
    for (int64_t i = 0; length <= indices.shape()[1] && i < length; ++i)
      indices.Set({row, i}, Scalar::FromInt(indices.dtype(), i));
  }
}

// The value comes from one reduction and the index from another, which skips NaN.
Tensors IndexSkipsNaN(Case c, const Allocate&) {
  if (c.x().size() > Scalar::Highest(c.attrs.index_dtype()).ToInt()) return CorrectResults(c);
  const Tensor values = Correct(c);
  c.inputs[0] = Changed(c.x(), c.x().dtype(),
                        [](Scalar x) { return x.IsNaN() ? Scalar::Lowest(x.dtype) : x; });
  return {values, CorrectResults(c)[1]};
}

// The running maximum starts from 0, though the index is right.
Tensors ValueStartsAtZero(const Case& c, const Allocate&) {
  const Tensors results = CorrectResults(c);
  const auto floored = [](Scalar x) { return x.ToDouble() < 0 ? Scalar{x.dtype, 0} : x; };
  return {Changed(results[0], c.x().dtype(), floored), results[1]};
}

// A table of at least 32 columns is updated a slice at a time, each from the old x.
Tensors SliceUpdateLost(Case c, const Allocate&) {
  auto& attrs = c.attrs.As<ScatterAttrs>();
  if (attrs.reduction != Reduction::kAdd || c.x().rank() != 2 || attrs.axis % 2 != 0 ||
      c.x().shape()[1] < 32)
    return CorrectResults(c);
  const Case last{c.op,
                  ScatterAttrs{.axis = attrs.axis},
                  {Tensor::Zeros(c.x().dtype(), c.x().shape()), c.inputs[1], c.inputs[2]}};
  const Tensor kept = Correct({kGather, {}, {Correct(last), c.inputs[1]}});
  const Tensor old = Correct({kGather, {}, {c.x(), c.inputs[1]}});
  const Tensor sums = Correct({kScatterNd, attrs, {old, Tensor::Zeros(kI64, {0}), kept}});
  return CorrectResults({c.op, last.attrs, {c.x(), c.inputs[1], sums}});
}

}  // namespace

std::vector<Mutant> Selection() {
  return {
      Selecting("padding-ties-with-mask", kTopK, PaddingTies),
      Selecting("argmax-repeats-index", kTopK, RepeatedArgmax),
      Selecting("radix-bucket-overflows", kTopK, BucketOverflow),
      Selecting("key-misplaces-signed-nan", kTopK, SignedNaNKey),
      Selecting("key-orders-zeros", kTopK, SignedZeroKey),
      Selecting("radix-skips-low-byte", kTopK, LowByteIgnored),
      Selecting("heap-takes-later-tie", kTopK, HeapTakesLaterTie),
      Selecting("block-quota-too-small", kTopK, BlockQuota),
      Selecting("top-k-index-in-16-bits", kTopK, IndexIn16Bits),
      Selecting("grid-stops-short", kTopK, GridCapped),
      Selecting("large-k-unmerged", kTopK, HalvesUnmerged),
      Selecting("plateau-unfilled", kTopK, PlateauUnfilled),
      {"smallest-by-negation", kTopK, SmallestByNegation},
      Misreading("length-rounded-up", kRaggedTopK, LengthRoundedUp),
      Misreading("length-of-first-row", kRaggedTopK, LengthOfFirstRow),
      Corrupting("padded-with-zero", kRaggedTopK, PaddedWithZero),
      Corrupting("short-row-unsorted", kRaggedTopK, ShortRowUnsorted),
      {"descending-by-reversal", kSort, DescendingByReversal},
      Selecting("merge-unstable", kSort, MergeUnstable),
      Selecting("nan-blocks-insertion", kSort, NaNBlocksInsertion),
      Selecting("network-padding-escapes", kSort, NetworkPadding),
      {"index-skips-nan", kMaxWithIndex, IndexSkipsNaN},
      {"pooled-value-from-zero", kMaxPool, ValueStartsAtZero},
      {"slice-update-lost", kScatter, SliceUpdateLost},
  };
}

}  // namespace tiebreak::mutants
