// What the semantics, judge, laws and generator of the top-k and the sorts have in common.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/case.h"
#include "reference/semantics/evaluation.h"
#include "reference/semantics/order.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {

// What ragged_top_k gives where a row has run out.
inline constexpr int64_t kNoIndex = -1;

// Whether the results hold the whole of each row, in another order.
inline bool Permutes(Op op) { return Info(op).results.front().like_first; }
// Whether they are in order only as far as `k` asks. The reference sorts the whole row even so.
inline bool SortsInPart(Op op) { return op == Op::kPartialSort || op == Op::kNthElement; }
inline int64_t GreatestK(Op op, int64_t length) {
  return op == Op::kNthElement ? length - 1 : length;
}

inline Direction SelectDirection(const Case& c) {
  const auto& attrs = c.attrs.As<SelectAttrs>();
  return (Permutes(c.op) ? attrs.descending : attrs.largest) ? Direction::kMax : Direction::kMin;
}

// A call as the choice of the first `k` of each row. Any kind of sort chooses them all.
struct Selection {
  // Throws InvalidCase if the call is malformed.
  explicit Selection(const Case& c);

  // Rows that have results.
  int64_t rows() const { return k > 0 ? ElementCount(shape.Without(axis)) : 0; }

  int axis;
  int64_t k;
  Direction direction;
  Dims shape;  // Of each result.
};

// Throws InvalidCase unless x is a matrix, and each other operand has one element for each row.
void CheckOnePerRow(const Case& c);

// Where the elements that compete lie in a row of ragged_top_k. Its indices count from `start`.
struct RowWindow {
  RowWindow(const Case& c, int64_t row)
      : start(HasAllOperands(c) ? c.inputs[2].Flat(row).ToInt() : 0),
        length(c.inputs[1].Flat(row).ToInt()) {}

  Tensor Of(const Tensor& row) const { return row.Slice({start}, {length}); }

  int64_t start;
  int64_t length;
};

// The elements that compete in a row: for ragged_top_k, only those within its window.
Tensor Candidates(const Case& c, int axis, int64_t row);

struct Element {
  Scalar value;
  int64_t index;
};

// Finds the leading elements of one row after another, in memory that it reuses.
class Ranker {
 public:
  explicit Ranker(const Order& order) : order_(order) {}

  // The indices of up to `k` elements of `row`: best first, and of equal ones
  // the lower index first. The next call overwrites them.
  std::vector<int64_t>& Leading(const Tensor& row, int64_t k);

 private:
  void Compare(auto type, const Tensor& row, int64_t k);
  void SortByRank(auto type, const Tensor& row);

  Order order_;
  std::vector<int64_t> indices_;
  std::vector<int64_t> spare_;
  std::vector<std::pair<uint64_t, int64_t>> best_;  // Ranks and indices.
};

// The same for the whole of one row, with the values.
std::vector<Element> Leading(const Tensor& row, int64_t k, const Order& order);

// Throws InvalidCase unless `k` is given, and lies in [0, most].
void CheckK(Op op, int64_t k, int64_t most);

}  // namespace tiebreak
