// top_k, ragged_top_k and sort.
//
// A row streams past a bar, the key of the k-th best so far, and only what clears it is kept. Those
// stay in the order of their indices, so sorting by key and then by place is stable.
#include <algorithm>
#include <vector>

#include "targets/highway/families.h"
#include "targets/highway/reader.h"

namespace tiebreak::highway {
namespace {

// Its memory grows with k, and not with the row.
class Selector {
 public:
  Selector(const Isa& isa, DType dtype, Direction direction, int64_t k, int64_t longest)
      : isa_(isa),
        dtype_(dtype),
        direction_(direction),
        k_(k),
        keys_(std::min(longest, 2 * k + kTile)),
        indices_(keys_.size()) {}

  // The indices of the best k of `length` elements, or of all if there are fewer, best first.
  std::span<const uint64_t> Run(Reader reader, int64_t length) {
    count_ = 0;
    std::optional<int64_t> bar;
    Tile spare;
    ForEachPart(length, kTile, [&](int64_t first, int64_t count) {
      if (count_ > 2 * k_) bar = Trim();
      const Stretch stretch{dtype_, direction_, reader.Next(count, spare.bytes()), count, first};
      count_ += isa_.select.collect(stretch, bar, &keys_[count_], &indices_[count_]);
    });
    if (count_ > k_) Trim();
    Sort();
    for (uint64_t& item : order_) item = indices_[item & kLowHalf];
    return order_;
  }

 private:
  static constexpr uint64_t kLowHalf = 0xffffffff;

  // Keeps the best k, and gives the key of the last of them.
  int64_t Trim() {
    ranked_.assign(keys_.begin(), keys_.begin() + count_);
    const auto last = ranked_.begin() + (k_ - 1);
    std::ranges::nth_element(ranked_, last, std::greater());
    const int64_t bar = *last;
    int64_t ties = std::count(ranked_.begin(), last + 1, bar);
    int64_t kept = 0;
    for (int64_t i = 0; i < count_; ++i) {
      if (keys_[i] < bar || (keys_[i] == bar && ties-- <= 0)) continue;
      keys_[kept] = keys_[i];
      indices_[kept++] = indices_[i];
    }
    count_ = kept;
    return bar;
  }

  // An item is 32 bits of a key above its place. The lower half of a 64-bit key takes a second
  // round.
  void Sort() {
    const int spare_bits = 64 - BitsOf(dtype_);
    const auto rank = [&](uint64_t place) {
      return (static_cast<uint64_t>(keys_[place]) << spare_bits) ^ INT64_MAX;
    };
    order_.resize(count_);
    for (uint64_t place = 0; place < order_.size(); ++place)
      order_[place] = (rank(place) & ~kLowHalf) | place;
    isa_.select.sort(order_.data(), count_);
    for (int64_t first = 0, end = 0; spare_bits == 0 && first < count_; first = end) {
      const uint64_t upper = order_[first] >> 32;
      for (; end < count_ && order_[end] >> 32 == upper; ++end)
        order_[end] = rank(order_[end] & kLowHalf) << 32 | (order_[end] & kLowHalf);
      if (end - first > 1) isa_.select.sort(&order_[first], end - first);
    }
  }

  const Isa& isa_;
  DType dtype_;
  Direction direction_;
  int64_t k_;
  std::vector<int64_t> keys_;
  std::vector<int64_t> indices_;
  int64_t count_ = 0;  // Of those two that are in use.
  std::vector<int64_t> ranked_;
  std::vector<uint64_t> order_;
};

void CheckRagged(const Case& c) {
  const Dims& shape = c.x().shape();
  Require(shape.size() == 2 && c.inputs[1].shape() == Dims{shape[0]},
          "x must be a matrix, with one length for each row");
  for (const Scalar length : c.inputs[1])
    Require(length.ToInt() >= 0 && length.ToInt() <= shape[1], "length ", length,
            " is out of range");
  Require(IsSigned(c.attrs.index_dtype()), "index_dtype must be signed");
}

// Writes `value(i)` for each i below `count` to every `step`th element from `first` on.
void WriteRow(const Tensor& result, int64_t first, int64_t step, int64_t count, const auto& value) {
  VisitUnsigned(SizeOf(result.dtype()), [&]<class T>(T) {
    T* const to = reinterpret_cast<T*>(result.origin()) + first;
    for (int64_t i = 0; i < count; ++i) to[i * step] = static_cast<T>(value(i, T{}));
  });
}

}  // namespace

Tensors Select(const Isa& isa, const Case& c, const Allocate& allocate) {
  const auto& attrs = c.attrs.As<SelectAttrs>();
  const Tensor& x = c.x();
  const bool ragged = c.op == Op::kRaggedTopK;
  if (ragged) CheckRagged(c);
  const int axis = CheckedAxis(attrs.axis, x.rank());
  const int64_t n = x.shape()[axis];
  const int64_t k = c.op == Op::kSort ? n : attrs.k;
  Require(k >= 0 && k <= n, "k must lie in [0, ", n, "]");
  const Dims shape = x.shape().With(axis, k);
  Tensors results;
  if (!ragged) results.push_back(allocate(x.dtype(), shape));
  const Tensor& indices = results.emplace_back(allocate(attrs.index_dtype, shape));
  if (indices.size() == 0) return results;

  const bool falling = c.op == Op::kSort ? attrs.descending : attrs.largest;
  Selector selector(isa, x.dtype(), falling ? Direction::kMax : Direction::kMin, k, n);
  const Grid data = Grid::Of(x);
  const AxisMask others = ~(1U << axis);
  const int64_t stride = data.strides[axis];
  const int64_t step = indices.strides()[axis];
  const auto most = static_cast<uint64_t>(Scalar::Highest(attrs.index_dtype).ToInt());
  const std::byte* const from = LowestAddress(x);
  Walk starts(data.Axes(others).StartingAt(data.origin));
  Walk places(Grid::RowMajor(shape).Axes(others));
  for (int64_t row = 0; row < indices.size() / k; ++row) {
    const int64_t start = starts.Take();
    const int64_t place = places.Take();
    const std::span<const uint64_t> best = selector.Run(Reader(isa, x, {{n}, {stride}, start}),
                                                        ragged ? c.inputs[1].Flat(row).ToInt() : n);
    Require(best.empty() || std::ranges::max(best) <= most, "an index does not fit in ",
            attrs.index_dtype);
    WriteRow(indices, place, step, k,
             [&](int64_t i, auto) { return i < std::ssize(best) ? best[i] : ~uint64_t{0}; });
    if (ragged) continue;
    WriteRow(results.front(), place, step, k, [&]<class T>(int64_t i, T) {
      return reinterpret_cast<const T*>(from)[start + static_cast<int64_t>(best[i]) * stride];
    });
  }
  return results;
}

}  // namespace tiebreak::highway
