#include "reference/judge/extremum.h"

#include <algorithm>

#include "reference/judge/orders.h"
#include "reference/profile.h"

namespace tiebreak {
namespace {

bool Contains(const Tensor& values, Scalar wanted) {
  for (const Scalar value : values) {
    if (value == wanted || (value.IsNaN() && wanted.IsNaN())) return true;
  }
  return false;
}

// A system that promises nothing about NaN does not promise which NaN, either.
bool AnyTie(Scalar picked, const Rules& rules) {
  return rules.Allow(Rule::kTies, Choice::kAny) || (picked.IsNaN() && rules.Open(Rule::kNaN));
}

// Whether `value` may be a copy of an element that may be picked as the winner.
bool LegalWinnerValue(Scalar value, const Tensor& values, Direction direction, Tie tie,
                      const Rules& rules) {
  return std::ranges::any_of(OrdersFor(values, direction, rules), [&](const Order& order) {
    for (const Choice ties : rules[Rule::kTies]) {
      const Scalar best =
          values.Flat(Winner(values, order, ties == Choice::kLast ? Tie::kLast : tie));
      if (LegalCopy(value, best, rules)) return true;
      if (!AnyTie(best, rules)) continue;
      for (const Scalar rival : values) {
        if (order.Tied(rival, best) && LegalCopy(value, rival, rules)) return true;
      }
    }
    return false;
  });
}

}  // namespace

bool LegalWinner(int64_t position, const Tensor& values, Direction direction, Tie tie,
                 const Rules& rules) {
  const Scalar picked = values.Flat(position);
  return std::ranges::any_of(OrdersFor(values, direction, rules), [&](const Order& order) {
    if (AnyTie(picked, rules)) return order.Tied(picked, values.Flat(Winner(values, order, tie)));
    return (rules.Allow(Rule::kTies, Choice::kRequested) &&
            position == Winner(values, order, tie)) ||
           (rules.Allow(Rule::kTies, Choice::kLast) &&
            position == Winner(values, order, Tie::kLast));
  });
}

bool WinnerIsTied(const Tensor& values, Direction direction) {
  if (values.size() < 2) return false;
  const Order order{direction};
  Scalar best = *values.begin();
  int64_t equals = 0;
  for (const Scalar value : values) {
    if (value != best && order.Beats(best, value)) continue;
    equals = value != best && order.Beats(value, best) ? 1 : equals + 1;
    best = value;
  }
  return equals > 1;
}

bool LegalExtremum(Scalar answer, const Tensor& values, Direction direction, const Rules& rules) {
  return std::ranges::any_of(OrdersFor(values, direction, rules), [&](const Order& order) {
    const Scalar best = values.Flat(Winner(values, order, Tie::kFirst));
    if (!IsFloat(best.dtype) || best.IsNaN()) return LegalCopy(answer, best, rules);
    const Scalar seen = order.flush_denormals ? Flushed(best) : best;
    if (answer == seen || EitherZero(answer, seen, rules)) return true;
    // Comparing flushed values and then copying one returns any input that ties.
    return order.flush_denormals && order.Tied(answer, best) && Contains(values, answer);
  });
}

Breach ExplainExtremum(Scalar answer, const Tensor& values, Direction direction) {
  const std::string_view extremum = direction == Direction::kMax ? "maximum" : "minimum";
  if (!Contains(values, answer)) {
    return {"is-an-input",
            Cat("a ", extremum, " must be one of the inputs, and ", answer, " is not")};
  }
  const Scalar best = values.Flat(Winner(values, {direction, /*nan_wins=*/false}, Tie::kFirst));
  if (SpecialValuesOf(values).nan) {
    return {"nan", Cat(answer, " is not the ", extremum,
                       " whether NaN wins or is skipped, which gives ", best)};
  }
  return {"extremum", Cat("the answer picks ", answer, ", but the ", extremum, " is ", best)};
}

WinnerExaminer::WinnerExaminer(const Case& c, const Model& model, const Tensors& answer,
                               Direction direction, Tie tie, int64_t components)
    : op_(c.op),
      model_(model.results),
      answer_(answer),
      values_(answer.size() > 1 ? answer.front() : Tensor::Absent()),
      direction_(direction),
      tie_(tie),
      components_(components) {}

int64_t WinnerExaminer::parts() const {
  return values_.present() ? values_.size() : indices().size() / std::max<int64_t>(components_, 1);
}

int64_t WinnerExaminer::FirstOtherComponent(int64_t part) const {
  for (int64_t i = part * components_; indices().present() && i < (part + 1) * components_; ++i) {
    if (indices().Flat(i) != model_.back().Flat(i)) return i;
  }
  return -1;
}

bool WinnerExaminer::IsModel(int64_t part) const {
  return FirstOtherComponent(part) < 0 &&
         (!values_.present() || values_.Flat(part) == model_.front().Flat(part));
}

std::optional<Scalar> WinnerExaminer::LegalPick(const Contest& contest, const Rules& rules) const {
  for (const int64_t position : contest.named) {
    if (LegalWinner(position, contest.rivals, direction_, tie_, rules))
      return contest.rivals.Flat(position);
  }
  return std::nullopt;
}

bool WinnerExaminer::Legal(int64_t part, const Rules& rules) const {
  const Contest contest = ContestOf(part);
  if (!indices().present())
    return LegalWinnerValue(values_.Flat(part), contest.rivals, direction_, tie_, rules);
  const std::optional<Scalar> picked = LegalPick(contest, rules);
  return picked && (!values_.present() || LegalCopy(values_.Flat(part), *picked, rules));
}

Place WinnerExaminer::Locate(int64_t part, const Rules& rules) const {
  if (!indices().present() || LegalPick(ContestOf(part), rules)) return {0, part};
  return {answer_.size() - 1, std::max(FirstOtherComponent(part), part * components_)};
}

Breach WinnerExaminer::Explain(int64_t part) const {
  const Contest contest = ContestOf(part);
  if (!indices().present()) return ExplainExtremum(values_.Flat(part), contest.rivals, direction_);
  if (contest.named.empty()) return {"index-range", "the index names no candidate"};
  if (const std::optional<Scalar> picked = LegalPick(contest, OpenProfile()[op_]))
    return NotTheElementNamed(values_.Flat(part), *picked);
  return ExplainExtremum(contest.rivals.Flat(contest.named.front()), contest.rivals, direction_);
}

}  // namespace tiebreak
