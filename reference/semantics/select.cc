// top_k, ragged_top_k, sort, partial_sort and nth_element.
#include "reference/semantics/select.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "reference/semantics/families.h"

namespace tiebreak {
namespace {

void CheckLengths(const Case& c) {
  CheckOnePerRow(c);
  const Dims& shape = c.x().shape();
  for (int64_t row = 0; row < shape[0]; ++row) {
    const auto [start, length] = RowWindow(c, row);
    Require(start >= 0 && start <= shape[1], "the start of row ", row, " is ", start,
            "; it must lie in [0, ", shape[1], "]");
    Require(length >= 0 && length <= shape[1] - start, "the length of row ", row, " is ",
            c.inputs[1].Flat(row), "; it must lie in [0, ", shape[1] - start, "]");
  }
  Require(IsSigned(c.attrs.index_dtype()), "index_dtype must be signed, to hold the padding of -1");
}

// A radix sort pays on rows of this length or more, if an eighth of the row is wanted.
constexpr int64_t kLongRow = 256;
// It keeps an index in the low bits of a word, and as many bits of the rank above them.
constexpr int kHalfBits = 32;
constexpr int64_t kLowHalf = (int64_t{1} << kHalfBits) - 1;

// Sorts stably by the byte that lies `shift` bits up.
void SortByByte(std::vector<int64_t>& words, int shift, std::vector<int64_t>& spare) {
  std::array<int64_t, 256> next{};
  for (const int64_t word : words) ++next[word >> shift & 255];
  if (next[words.front() >> shift & 255] == std::ssize(words)) return;
  std::exclusive_scan(next.begin(), next.end(), next.begin(), int64_t{0});
  spare.resize(words.size());
  for (const int64_t word : words) spare[next[word >> shift & 255]++] = word;
  words.swap(spare);
}

// Copies the listed elements of one row to another. A loop this short overlaps its cache misses.
void Take(const Tensor& from, const std::vector<int64_t>& indices, const Tensor& to) {
  WithType(from.dtype(), [&, source = from.origin(), target = to.origin()](auto type) {
    const int64_t from_step = from.strides()[0] * SizeOf(type);
    const int64_t to_step = to.strides()[0] * SizeOf(type);
    for (int64_t place = 0; const int64_t index : indices)
      Scalar::Load(type, source + index * from_step).Store(target + place++ * to_step);
  });
}

}  // namespace

void CheckOnePerRow(const Case& c) {
  const Dims& shape = c.x().shape();
  Require(shape.size() == 2, "x ", shape, " must have the shape [rows, n]");
  for (size_t i = 1; i < c.inputs.size(); ++i) {
    Require(c.inputs[i].shape() == Dims{shape[0]}, Info(c.op).operands[i].name, " ",
            c.inputs[i].shape(), " must have shape ", Dims{shape[0]});
  }
}

// Whenever there are 2k, the best k stay. A later element then has to beat the last of those.
void Ranker::Compare(auto type, const Tensor& row, int64_t k) {
  const int64_t length = row.size();
  const Order order = order_;
  best_.clear();
  const auto keep_best = [&] {
    std::ranges::nth_element(best_, best_.begin() + k - 1);
    best_.resize(k);
  };
  Scalar last{type, 0};
  bool full = false;
  row.ForEach(type, [&](int64_t index, Scalar value) __attribute__((always_inline)) {
    if (full &&
        (value.bits == last.bits || order.PlainlyBeats(last, value) || !order.Beats(value, last)))
      return;
    best_.emplace_back(order.Rank(value), index);
    if (std::ssize(best_) < 2 * k || index + 1 == length) return;
    keep_best();
    last.bits = row.Flat(best_.back().second).bits;
    full = true;
  });
  if (k == 1 && !best_.empty()) return indices_.push_back(std::ranges::min(best_).second);
  if (std::ssize(best_) > k) keep_best();
  std::ranges::sort(best_);
  for (const auto& [rank, index] : best_) indices_.push_back(index);
}

// A stable radix sort, from the lowest byte of the ranks to the highest.
void Ranker::SortByRank(auto type, const Tensor& row) {
  const int64_t length = row.size();
  indices_.resize(length);
  for (int64_t i = 0; i < length; ++i) indices_[i] = i;
  for (int done = 0; done < BitsOf(type); done += kHalfBits) {
    for (int64_t& word : indices_)
      word |= static_cast<int64_t>(order_.Rank({type, row.Flat(word).bits}) >> done << kHalfBits);
    for (int shift = 0; shift < std::min(BitsOf(type), kHalfBits); shift += 8)
      SortByByte(indices_, kHalfBits + shift, spare_);
    for (int64_t& word : indices_) word &= kLowHalf;
  }
}

std::vector<int64_t>& Ranker::Leading(const Tensor& row, int64_t k) {
  const int64_t length = row.size();
  indices_.clear();
  if (k <= 0) return indices_;
  WithType(row.dtype(), [&](auto type) {
    if (length < kLongRow || length > kLowHalf || k < length / 8) return Compare(type, row, k);
    SortByRank(type, row);
    indices_.resize(std::min(length, k));
  });
  return indices_;
}

void CheckK(Op op, int64_t k, int64_t most) {
  Require(k != kRequired, op, " needs the attribute k");
  Require(k >= 0 && k <= most, "k is ", k, "; it must lie in [0, ", most, "]");
}

Selection::Selection(const Case& c)
    : axis(NormalAxis(c.attrs.As<SelectAttrs>().axis, c.x().rank())),
      k(Permutes(c.op) ? c.x().shape()[axis] : c.attrs.As<SelectAttrs>().k),
      direction(SelectDirection(c)),
      shape(c.x().shape().With(axis, k)) {
  if (c.op != Op::kSort)
    CheckK(c.op, c.attrs.As<SelectAttrs>().k, GreatestK(c.op, c.x().shape()[axis]));
}

Tensor Candidates(const Case& c, int axis, int64_t row) {
  const Tensor whole = RowOf(c.x(), axis, row);
  return c.op == Op::kRaggedTopK ? RowWindow(c, row).Of(whole) : whole;
}

std::vector<Element> Leading(const Tensor& row, int64_t k, const Order& order) {
  std::vector<Element> leading;
  for (Ranker ranker(order); const int64_t index : ranker.Leading(row, k))
    leading.push_back({row.Flat(index), index});
  return leading;
}

Tensors EvaluateSelect(const Case& c, Evaluation& evaluation) {
  const bool ragged = c.op == Op::kRaggedTopK;
  if (ragged) CheckLengths(c);
  const Selection selection(c);
  if (selection.k == 0 && !Permutes(c.op)) evaluation.Note(Rule::kZeroK);
  const DType index_dtype = c.attrs.index_dtype();
  const Tensor values = Tensor::Uninitialized(c.x().dtype(), selection.shape);
  const Tensor indices = Tensor::Full(selection.shape, Scalar::FromInt(index_dtype, kNoIndex));
  const RowCursor x(c.x(), selection.axis);
  const RowCursor value_rows(values, selection.axis);
  const RowCursor index_rows(indices, selection.axis);
  Ranker ranker(Order::OfSorting(selection.direction));
  for (int64_t row = 0, rows = selection.rows(); row < rows; ++row) {
    const Tensor& candidates = x[row];
    const Tensor& row_indices = index_rows[row];
    const std::vector<int64_t>& leading =
        ragged ? ranker.Leading(RowWindow(c, row).Of(candidates), selection.k)
               : ranker.Leading(candidates, selection.k);
    for (int64_t place = 0; const int64_t index : leading)
      row_indices.SetFlat(place++, evaluation.Index(index_dtype, index));
    if (!ragged) Take(candidates, leading, value_rows[row]);
  }
  return ragged ? Tensors{indices} : Tensors{values, indices};
}

}  // namespace tiebreak
