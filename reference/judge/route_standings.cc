#include "reference/judge/route_standings.h"

#include "reference/semantics/route.h"

namespace tiebreak {
namespace {

DType SummedIn(const Case& c, const TokenScores& scores) {
  const bool activated = c.attrs.As<RouteAttrs>().activation != Activation::kNone;
  const DType own = activated ? scores.held_in() : c.x().dtype();
  return HasAllOperands(c) ? CommonType(own, c.inputs[1].dtype()) : own;
}

}  // namespace

Standings::Standings(const Case& c, const TokenScores& scores)
    : attrs_(c.attrs.As<RouteAttrs>()),
      scores_(scores),
      bias_(BiasOf(c)),
      size_(c.x().shape()[1] / attrs_.groups),
      summed_in_(SummedIn(c, scores)),
      least_normal_score_(FloatFormat<double>(c.x().dtype()).least_normal),
      least_normal_bias_(FloatFormat<double>(c.inputs.back().dtype()).least_normal),
      sums_(summed_in_, {}),
      experts_(c.x().shape()[1]),
      groups_(attrs_.groups_kept < attrs_.groups ? attrs_.groups : 0) {}

void Standings::Rank(const Order& order, const Rules& rules) {
  sums_ = {summed_in_, order};
  flushes_ = order.flush_denormals;
  lower_first_ = !rules.Allow(Rule::kTieOrder, Choice::kAny);
  nan_ties_open_ = NaNTiesOpen(rules);
  const bool activated = attrs_.activation != Activation::kNone;
  for (int64_t i = 0; i < std::ssize(experts_); ++i) {
    Bounds own = activated ? scores_.BoundsOf(i) : Bounds{Score(i), Score(i)};
    if (activated && flushes_) own.least = Read(own.least, least_normal_score_);
    experts_[i] = bias_.empty() || scores_.degenerate() ? own : sums_.Sum(own, {Bias(i), Bias(i)});
  }
  for (int64_t group = 0; group < std::ssize(groups_); ++group) {
    const auto members = std::span(experts_).subspan(group * size_, size_);
    const bool two = attrs_.group_score == GroupScore::kTop2Sum && !scores_.degenerate();
    groups_[group] = two ? sums_.Top2Sum(members) : sums_.Max(members);
  }
}

double Standings::Read(double value, double least_normal) const {
  return flushes_ && std::abs(value) < least_normal ? std::copysign(0, value) : value;
}
double Standings::Score(int64_t expert) const {
  return Read(scores_.score(expert), least_normal_score_);
}
double Standings::Bias(int64_t expert) const {
  return bias_.empty() ? 0 : Read(bias_[expert], least_normal_bias_);
}

// A finite group has a NaN only under an order in which that loses.
ExactSum Standings::Nominal(int64_t expert) const {
  const bool activated = attrs_.activation != Activation::kNone;
  const ExactSum sum =
      SumExactly(activated ? scores_.activated(expert) : Score(expert), Bias(expert));
  return std::isnan(sum.first) ? ExactSum{-HUGE_VAL, 0} : sum;
}

bool Standings::AtLeast(int64_t a, int64_t b) const {
  if (attrs_.activation == Activation::kNone) return Nominal(a) >= Nominal(b);
  if (!sums_.Beats(experts_[b].most, experts_[a].least)) return true;
  // Equal scores are activated alike, but exp need not keep near ones in order.
  return Bias(a) >= Bias(b) &&
         (scores_.score(a) == scores_.score(b) ||
          scores_.BoundsOf(a, false).least >= scores_.BoundsOf(b, false).most);
}

bool Standings::GroupAtLeast(int64_t a, int64_t b) const {
  const auto members = [&](int64_t group) {
    std::vector<int64_t> experts(size_);
    std::ranges::generate(experts, [next = group * size_]() mutable { return next++; });
    return experts;
  };
  const auto nominal = [&](int64_t expert) { return Nominal(expert); };
  std::array<int64_t, 2> top{};
  std::ranges::partial_sort_copy(members(a), top, std::greater(), nominal, nominal);
  const auto unmatched = [&](int64_t leader) {
    return std::ranges::count_if(members(b),
                                 [&](int64_t rival) { return !AtLeast(leader, rival); });
  };
  return unmatched(top[0]) == 0 &&
         (attrs_.group_score == GroupScore::kMax || unmatched(top[1]) <= 1);
}

}  // namespace tiebreak
