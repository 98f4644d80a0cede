#include "reference/judge/partial_sort.h"

#include <algorithm>
#include <iterator>

#include "reference/judge/choices.h"

namespace tiebreak {
namespace {

bool BitsBelow(const Element& a, const Element& b) { return a.value.bits < b.value.bits; }

// The elements by which `a` and `b` differ as multisets: those that only `a` has, then those that
// only `b` has. `sorted_b` is in order, in that direction.
std::array<std::vector<Element>, 2> Unmatched(const Tensor& a, const Tensor& sorted_b,
                                              Direction direction) {
  std::array<std::vector<Element>, 2> out_of_step;
  Ranker ranker(Order::OfSorting(direction));
  for (int64_t rank = 0; const int64_t place : ranker.Leading(a, a.size())) {
    if (a.Flat(place) != sorted_b.Flat(rank)) {
      out_of_step[0].push_back({a.Flat(place), place});
      out_of_step[1].push_back({sorted_b.Flat(rank), rank});
    }
    ++rank;
  }
  std::array<std::vector<Element>, 2> unmatched;
  for (std::vector<Element>& elements : out_of_step) std::ranges::stable_sort(elements, BitsBelow);
  for (const size_t i : {0, 1}) {
    std::ranges::set_difference(out_of_step[i], out_of_step[1 - i],
                                std::back_inserter(unmatched[i]), BitsBelow);
  }
  return unmatched;
}

class PartialSortExaminer : public ChoiceExaminer {
 public:
  PartialSortExaminer(const Case& c, const Model& model, const Tensors& answer)
      : ChoiceExaminer(c, model, answer, Selection(c).axis),
        selection_(c),
        k_(c.attrs.As<SelectAttrs>().k),
        x_(c.x(), selection_.axis),
        sorted_(model.results.front(), selection_.axis) {}

 private:
  std::optional<Flaw> FlawIn(int64_t row, const Rules& rules) const override {
    const Tensor& x = x_[row];
    Tensor arranged = ValuesOf(row);
    if (IndicesOf(row).present()) {
      if (auto flaw = ReadPicks(row, x, picks_)) return flaw;
      if (auto flaw = CheckValues(row, x, picks_, rules)) return flaw;
      arranged = Tensor::Uninitialized(x.dtype(), x.shape());
      for (const auto [index, place] : picks_.list) arranged.SetFlat(place, x.Flat(index));
    } else if (auto flaw = CheckPermutation(row, rules)) {
      return flaw;
    }
    return FlawUnderAll(SortOrdersFor(SpecialValuesOf(x), selection_.direction, rules),
                        [&](const Order& order) { return CheckOrder(arranged, order); });
  }

  std::optional<Flaw> CheckPermutation(int64_t row, const Rules& rules) const {
    if (std::exchange(unmatched_row_, row) != row)
      unmatched_ = Unmatched(ValuesOf(row), sorted_[row], selection_.direction);
    // A copy that the rules allow then lies beside its original.
    const auto as_copied = [&](const Element& element) -> uint64_t {
      const Scalar flushed = Flushed(element.value);
      if (flushed.IsZero() && rules.Allow(Rule::kZeroSign, Choice::kAny)) return 0;
      return flushed.IsNaN() ? UINT64_MAX : flushed.bits;
    };
    auto& [extra, lost] = unmatched_;
    std::ranges::stable_sort(extra, {}, as_copied);
    std::ranges::stable_sort(lost, {}, as_copied);
    for (size_t i = 0; i < extra.size(); ++i) {
      if (LegalCopy(extra[i].value, lost[i].value, rules)) continue;
      return Flaw{Role::kData,
                  extra[i].index,
                  {"permutation", Cat("the row is no permutation of x: it has lost ", lost[i].value,
                                      " and gained ", extra[i].value)}};
    }
    return std::nullopt;
  }

  std::optional<Flaw> CheckOrder(const Tensor& row, const Order& order) const {
    const bool sorts = call().op == Op::kPartialSort;
    const int64_t pivot = sorts ? k_ - 1 : k_;
    for (int64_t place = 0; pivot >= 0 && place < row.size(); ++place) {
      const int64_t first = std::min(place, pivot);
      const int64_t second = sorts && place < pivot ? place + 1 : std::max(place, pivot);
      const Element ahead{row.Flat(first), first};
      const Element behind{row.Flat(second), second};
      if (!order.Beats(behind.value, ahead.value)) continue;
      const bool nan = ahead.value.IsNaN() || behind.value.IsNaN();
      return Flaw{Role::kIndex,
                  first,
                  {std::string(nan ? Name(Rule::kNaNOrder) : "order"),
                   Cat("in the result, ", ahead, " comes before ", behind)}};
    }
    return std::nullopt;
  }

  Selection selection_;
  int64_t k_;
  RowCursor x_;
  RowCursor sorted_;
  mutable Picks picks_;
  mutable int64_t unmatched_row_ = -1;
  mutable std::array<std::vector<Element>, 2> unmatched_;
};

}  // namespace

std::unique_ptr<Examiner> ExaminePartialSort(const Case& c, const Model& model,
                                             const Tensors& answer) {
  return std::make_unique<PartialSortExaminer>(c, model, answer);
}

}  // namespace tiebreak
