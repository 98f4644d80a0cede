// Legal results of top_k, ragged_top_k and sort. Under one order for the whole row, nothing that is
// left out comes before anything chosen. That takes one pass, and no tolerance.
#include "reference/semantics/select.h"

#include <algorithm>
#include <unordered_map>

#include "reference/judge/choices.h"
#include "reference/judge/families.h"
#include "reference/judge/orders.h"
#include "reference/judge/partial_sort.h"

namespace tiebreak {
namespace {

bool TiesOpen(const Case& c, const Rules& rules) {
  return SortsInPart(c.op) || !c.attrs.As<SelectAttrs>().stable ||
         rules.Allow(c.op == Op::kSort ? Rule::kStability : Rule::kTieOrder, Choice::kAny);
}

// One reading of the rules.
struct Ranking {
  // Whether `a` has to come before `b`.
  bool Precedes(const Element& a, const Element& b) const {
    const bool ahead_if_tied = lower_first && a.index < b.index;
    if (!ahead_if_tied || (nan_ties_open && a.value.IsNaN())) return order.Beats(a.value, b.value);
    return !order.Beats(b.value, a.value);
  }
  // Says that `behind` has been put ahead of `ahead`, which precedes it.
  Breach Inversion(std::string_view law, const Element& behind, std::string_view how,
                   const Element& ahead) const {
    const bool nan = ahead.value.IsNaN() || behind.value.IsNaN();
    const std::string_view lead = order.Tied(ahead.value, behind.value)
                                      ? "equal, with a lower index"
                                  : nan                                ? "ahead of it"
                                  : order.direction == Direction::kMax ? "larger"
                                                                       : "smaller";
    return {std::string(nan ? Name(Rule::kNaNOrder) : law),
            Cat(behind, how, ahead, ", which is ", lead)};
  }

  Order order;
  bool lower_first;
  bool nan_ties_open;
};

Element ElementOf(const Tensor& candidates, const Pick& pick) {
  return {candidates.Flat(pick.index), pick.index};
}

std::optional<Flaw> CheckNoneLeftOut(const Tensor& candidates, const Picks& picks,
                                     const Ranking& ranking) {
  if (picks.list.empty() || std::ssize(picks.list) == candidates.size()) return std::nullopt;
  Pick worst = picks.list.front();
  for (const Pick& pick : picks.list) {
    if (ranking.Precedes(ElementOf(candidates, worst), ElementOf(candidates, pick))) worst = pick;
  }
  const Element last = ElementOf(candidates, worst);
  std::optional<Element> missed;
  WithType(candidates.dtype(), [&](auto type) {
    const Order order = ranking.order;
    const Scalar bar{type, last.value.bits};
    candidates.ForEach(type, [&](int64_t index, Scalar value) __attribute__((always_inline)) {
      if (order.PlainlyBeats(bar, value) || (value.bits == bar.bits && !ranking.lower_first))
        return;
      if (!missed && picks.taken[index] == 0 && ranking.Precedes({value, index}, last))
        missed = {value, index};
    });
  });
  if (!missed) return std::nullopt;
  return Flaw{Role::kIndex, worst.place,
              ranking.Inversion("left-out", last, " is chosen over ", *missed)};
}

std::optional<Flaw> CheckOrder(const Tensor& candidates, const Picks& picks,
                               const Ranking& ranking) {
  Element previous{};
  for (int64_t i = 0; i < std::ssize(picks.list); ++i) {
    const Element element = ElementOf(candidates, picks.list[i]);
    if (picks.list[i].place != i)
      return Flaw{Role::kIndex, i, {"order", Cat("padding comes before ", element)}};
    if (i > 0 && ranking.Precedes(element, previous))
      return Flaw{Role::kIndex, i - 1,
                  ranking.Inversion("order", previous, " comes before ", element)};
    previous = element;
  }
  return std::nullopt;
}

// What a target may change in the values that it passes on.
struct Copying {
  uint64_t KeyOf(Scalar value) const {
    if (any_nan && value.IsNaN()) return Scalar::QuietNaN(value.dtype).bits;
    if (flushes) value = Flushed(value);
    return any_zero && value.IsZero() ? 0 : value.bits;
  }

  bool any_nan;
  bool flushes;
  bool any_zero = false;
};

// For an answer without indices: gives each value the best unused element that it may be a copy of,
// among the leading ones and those that tie with the last of them.
std::optional<Flaw> InferPicks(const Tensor& candidates, const Tensor& values, const Order& order,
                               Copying copying, Picks& picks) {
  Ranker ranker(order);
  std::vector<int64_t> eligible = std::move(ranker.Leading(candidates, values.size()));
  const int64_t last = eligible.back();
  for (int64_t i = last + 1; i < candidates.size(); ++i) {
    if (order.Tied(candidates.Flat(i), candidates.Flat(last))) eligible.push_back(i);
  }
  const auto key_of = [&](int64_t index) { return copying.KeyOf(candidates.Flat(index)); };
  // Only values that are somewhere out of place need a list. It has the best at the back.
  std::unordered_map<uint64_t, std::vector<int64_t>> unused;
  for (int64_t place = 0; place < values.size(); ++place) {
    const uint64_t given = copying.KeyOf(values.Flat(place));
    if (given == key_of(eligible[place])) continue;
    unused.try_emplace(given);
    unused.try_emplace(key_of(eligible[place]));
  }
  for (size_t i = eligible.size(); i-- > 0;) {
    if (const auto alike = unused.find(key_of(eligible[i])); alike != unused.end())
      alike->second.push_back(eligible[i]);
  }
  picks.Reset(candidates.size(), values.size());
  for (int64_t place = 0; place < values.size(); ++place) {
    const uint64_t given = copying.KeyOf(values.Flat(place));
    const auto alike = unused.find(given);
    if (alike == unused.end()) {
      picks.Add(eligible[place], place);
      continue;
    }
    if (alike->second.empty()) {
      const bool absent = std::ranges::find(eligible, given, key_of) == eligible.end();
      return Flaw{Role::kData,
                  place,
                  {"selected",
                   Cat(values.Flat(place), absent ? " is not" : " is given more often than it is",
                       " among the first ", values.size(), " in order")}};
    }
    picks.Add(alike->second.back(), place);
    alike->second.pop_back();
  }
  return std::nullopt;
}

class SelectExaminer : public ChoiceExaminer {
 public:
  SelectExaminer(const Case& c, const Model& model, const Tensors& answer)
      : ChoiceExaminer(c, model, answer, Selection(c).axis),
        attrs_(c.attrs.As<SelectAttrs>()),
        selection_(c),
        x_(c.x(), selection_.axis) {}

 private:
  std::optional<Flaw> FlawIn(int64_t row, const Rules& rules) const override {
    if (call().op != Op::kRaggedTopK) return FlawAmong(x_[row], row, rules);
    return FlawAmong(RowWindow(call(), row).Of(x_[row]), row, rules);
  }

  std::optional<Flaw> FlawAmong(const Tensor& candidates, int64_t row, const Rules& rules) const {
    const SpecialValues special = SpecialValuesOf(candidates);
    const Orders orders = SortOrdersFor(special, selection_.direction, rules);
    if (!IndicesOf(row).present()) {
      return FlawUnderAll(orders, [&](const Order& order) {
        return FlawInValues(row, candidates, special, order, rules);
      });
    }
    if (auto flaw = ReadPicks(row, candidates, picks_)) return flaw;
    if (auto flaw = CheckValues(row, candidates, picks_, rules)) return flaw;
    return FlawUnderAll(orders,
                        [&](const Order& order) { return FlawInPicks(candidates, order, rules); });
  }

  std::optional<Flaw> FlawInPicks(const Tensor& candidates, const Order& order,
                                  const Rules& rules) const {
    const Ranking ranking{order, !TiesOpen(call(), rules), NaNTiesOpen(rules)};
    if (auto flaw = CheckNoneLeftOut(candidates, picks_, ranking)) return flaw;
    return attrs_.sorted ? CheckOrder(candidates, picks_, ranking) : std::nullopt;
  }

  std::optional<Flaw> FlawInValues(int64_t row, const Tensor& candidates, SpecialValues special,
                                   const Order& order, const Rules& rules) const {
    std::optional<Flaw> first;
    for (Copying copying : {Copying{false, false}, {true, false}, {false, true}, {true, true}}) {
      if ((copying.any_nan && !special.nan) || (copying.flushes && !special.tiny)) continue;
      copying.any_zero = rules.Allow(Rule::kZeroSign, Choice::kAny);
      std::optional<Flaw> flaw = InferPicks(candidates, ValuesOf(row), order, copying, picks_);
      if (!flaw) flaw = CheckValues(row, candidates, picks_, rules);
      if (!flaw) flaw = FlawInPicks(candidates, order, rules);
      if (!flaw) return std::nullopt;
      if (!first) first = flaw;
    }
    return first;
  }

  const SelectAttrs& attrs_;
  Selection selection_;
  RowCursor x_;
  mutable Picks picks_;
};

class SelectFamily : public FamilyJudge {
 public:
  std::unique_ptr<Examiner> Examine(const Case& c, const Model& model,
                                    const Tensors& answer) const override {
    if (SortsInPart(c.op)) return ExaminePartialSort(c, model, answer);
    return std::make_unique<SelectExaminer>(c, model, answer);
  }

  Ops Under(Rule rule) const override {
    using enum Rule;
    if (rule == kStability) return {Op::kSort};
    if (rule == kTieOrder || rule == kZeroK) return {Op::kTopK, Op::kRaggedTopK};
    return RuleSet{kNaNOrder, kZeros, kIndexOverflow}.Has(rule) ? OpsOf(Family::kSelect) : Ops{};
  }

  bool LeavesOpen(const Case& c) const override {
    return SortsInPart(c.op) || AttrTraits(c).HasAny({Trait::kUnsorted, Trait::kUnstable});
  }

  bool SwapsEquals(const Case& c, const Rules& rules) const override { return TiesOpen(c, rules); }

  Ops Differentiable() const override { return {Op::kTopK, Op::kSort}; }
  void Differentiate(const Case& c, const Tensors& answer, const Rules&,
                     Gradients& gradients) const override {
    gradients.Follow(
        {Op::kGatherElements, GatherAttrs{.axis = Selection(c).axis}, {c.x(), answer[1]}});
  }

  Traits AttrTraits(const Case& c) const override {
    const auto& attrs = c.attrs.As<SelectAttrs>();
    Traits traits;
    traits.AddIf(!attrs.largest, Trait::kSmallest);
    traits.AddIf(attrs.descending, Trait::kDescending);
    traits.AddIf(!attrs.sorted, Trait::kUnsorted);
    traits.AddIf(!attrs.stable, Trait::kUnstable);
    return traits;
  }

  // A tie counts if it is among the chosen, or across the last place.
  Traits DeepTraits(const Case& c) const override {
    const Selection selection(c);
    const Order order = Order::OfSorting(selection.direction);
    const RowCursor x(c.x(), selection.axis);
    Ranker ranker(order);
    Traits traits;
    for (int64_t row = 0, rows = selection.rows(); row < rows; ++row) {
      const bool ragged = c.op == Op::kRaggedTopK;
      traits.AddIf(ragged && RowWindow(c, row).length < selection.k, Trait::kPadding);
      traits.AddIf(ragged && RowWindow(c, row).start > 0, Trait::kStarts);
      if (traits.Has(Trait::kTie)) continue;
      const Tensor candidates = ragged ? RowWindow(c, row).Of(x[row]) : x[row];
      const auto tied = [&](int64_t a, int64_t b) {
        return order.Tied(candidates.Flat(a), candidates.Flat(b));
      };
      const std::vector<int64_t>& leading = ranker.Leading(candidates, selection.k + 1);
      traits.AddIf(std::ranges::adjacent_find(leading, tied) != leading.end(), Trait::kTie);
    }
    return traits;
  }

  Traits IncidentalTraits(Op op) const override {
    return op == Op::kRaggedTopK ? Traits{Trait::kMatrix} : Traits{};
  }
};

}  // namespace

const FamilyJudge& SelectJudge() {
  static const SelectFamily kFamily;
  return kFamily;
}

}  // namespace tiebreak
