// Legal results of grouped_top_k. Its sums may be rounded in any way, so one expert or group has to
// come before another only if it does under every rounding.
#include <algorithm>
#include <cmath>
#include <functional>

#include "reference/judge/choices.h"
#include "reference/judge/families.h"
#include "reference/judge/orders.h"
#include "reference/judge/rounded_sums.h"

namespace tiebreak {
namespace {

// The experts of one token, or its groups, under one reading of the rules.
struct Standings {
  // Whether `a` has to come before `b`.
  bool Precedes(int64_t a, int64_t b) const {
    if (order.Beats(bounds[a].least, bounds[b].most)) return true;
    if (!lower_first || a >= b || order.Beats(bounds[b].least, bounds[a].most)) return false;
    if (!order.Beats(bounds[b].most, bounds[a].least))
      return !(nan_ties_open && bounds[a].least.IsNaN());
    // Rounding never turns an order round.
    return Finite(a) && Finite(b) && terms[a].first >= terms[b].first &&
           terms[a].second >= terms[b].second;
  }

  bool Finite(int64_t i) const {
    return std::isfinite(bounds[i].least.ToDouble()) && std::isfinite(bounds[i].most.ToDouble());
  }

  Order order;
  bool lower_first = true;
  bool nan_ties_open = false;
  std::vector<Bounds> bounds;
  // The unrounded sums that each score is made of, greatest first; twice, if there is only one.
  std::vector<std::pair<ExactSum, ExactSum>> terms;
};

Standings OfExperts(const Case& c, const Tensor& scores, Standings standings) {
  standings.bounds.reserve(scores.size());
  standings.terms.reserve(scores.size());
  for (int64_t expert = 0; expert < scores.size(); ++expert) {
    const Scalar score = scores.Flat(expert);
    const Scalar bias = c.inputs[1].Flat(expert);
    standings.bounds.push_back(BoundsOfSum(score, bias, standings.order));
    const ExactSum sum = SumExactly(score, bias, standings.order);
    // A finite group has a NaN only under an order in which that loses.
    standings.terms.emplace_back(std::isnan(sum.first) ? ExactSum{-HUGE_VAL, 0} : sum, ExactSum{});
    standings.terms.back().second = standings.terms.back().first;
  }
  return standings;
}

Standings OfGroups(const Standings& experts, const RouteAttrs& attrs) {
  Standings groups{experts.order, experts.lower_first, experts.nan_ties_open};
  const size_t size = experts.bounds.size() / attrs.groups;
  const bool two = attrs.group_score == GroupScore::kTop2Sum;
  for (size_t first = 0; first < experts.bounds.size(); first += size) {
    groups.bounds.push_back((two ? BoundsOfTop2Sum : BoundsOfMax)(
        std::span(experts.bounds).subspan(first, size), experts.order));
    std::array<std::pair<ExactSum, ExactSum>, 2> top;
    std::ranges::partial_sort_copy(std::span(experts.terms).subspan(first, size), top,
                                   std::greater());
    groups.terms.emplace_back(top[0].first, top[two ? 1 : 0].first);
  }
  return groups;
}

// Adds to `members` each group that is `linked` to one of them, until there is none.
void Close(std::vector<int64_t>& members, int64_t groups, const auto& linked) {
  if (members.empty() || std::ssize(members) == groups) return;
  std::vector<bool> inside(groups);
  for (const int64_t member : members) inside[member] = true;
  for (size_t i = 0; i < members.size(); ++i) {
    for (int64_t other = 0; other < groups; ++other) {
      if (inside[other] || !linked(other, members[i])) continue;
      inside[other] = true;
      members.push_back(other);
    }
  }
}

class RouteExaminer : public ChoiceExaminer {
 public:
  RouteExaminer(const Case& c, const Model& model, const Tensors& answer)
      : ChoiceExaminer(c, model, answer, 1),
        attrs_(c.attrs.As<RouteAttrs>()),
        size_(c.x().shape()[1] / attrs_.groups),
        tokens_(c.x(), 1) {}

 private:
  std::optional<Flaw> FlawIn(int64_t token, const Rules& rules) const override {
    const Tensor& scores = tokens_[token];
    if (auto flaw = ReadPicks(token, scores, picks_)) return flaw;
    if (auto flaw = CheckValues(token, scores, picks_, rules)) return flaw;
    // A sum may be special though neither of its terms is.
    SpecialValues special{.tiny = true};
    for (int64_t expert = 0; expert < scores.size(); ++expert) {
      special.nan |= (TraitsOf(scores.Flat(expert)) | TraitsOf(call().inputs[1].Flat(expert)))
                         .HasAny({Trait::kNaN, Trait::kExtreme});
    }
    return FlawUnderAll(SortOrdersFor(special, Direction::kMax, rules), [&](const Order& order) {
      const Standings experts = OfExperts(
          call(), scores, {order, !rules.Allow(Rule::kTieOrder, Choice::kAny), NaNTiesOpen(rules)});
      const std::optional<Flaw> flaw = CheckChoice(token, experts);
      return flaw || !attrs_.sorted ? flaw : CheckOrder(token, picks_.list, experts);
    });
  }

  std::string Named(int64_t token, int64_t expert) const {
    return Cat("expert ", expert, " (", call().x().At({token, expert}), " + ",
               call().inputs[1].Flat(expert), ")");
  }

  // Some set of groups must hold every pick and no better expert, and no better group be outside
  // it.
  std::optional<Flaw> CheckChoice(int64_t token, const Standings& experts) const {
    const std::vector<Pick>& picks = picks_.list;
    // A lone group is never compared.
    const Standings groups = attrs_.groups > 1 ? OfGroups(experts, attrs_) : Standings{};
    std::vector<int64_t> needed;
    for (const auto [index, place] : picks) {
      const int64_t group = index / size_;
      if (std::ranges::count(needed, group) > 0) continue;
      needed.push_back(group);
      Close(needed, attrs_.groups, [&](int64_t a, int64_t b) { return groups.Precedes(a, b); });
      if (std::ssize(needed) <= attrs_.groups_kept) continue;
      return Flaw{Role::kIndex,
                  place,
                  {"group", Cat(Named(token, index), " is chosen, but its group ", group,
                                " cannot be among the ", attrs_.groups_kept, " kept")}};
    }
    std::vector<int64_t> barred;
    std::optional<Flaw> flaw;
    for (int64_t rival = 0; rival < std::ssize(picks_.taken); ++rival) {
      const int64_t group = rival / size_;
      if (picks_.taken[rival] != 0 || (!barred.empty() && barred.back() == group)) continue;
      const auto beaten = std::ranges::find_if(
          picks, [&](const Pick& pick) { return experts.Precedes(rival, pick.index); });
      if (beaten == picks.end()) continue;
      barred.push_back(group);
      const bool certain = std::ranges::count(needed, group) > 0;
      if (certain || !flaw) {
        flaw = {Role::kIndex,
                beaten->place,
                {"left-out", Cat(Named(token, beaten->index), " is chosen, but ",
                                 Named(token, rival), " is left out, which is ahead of it")}};
      }
      if (certain) return flaw;
    }
    Close(barred, attrs_.groups, [&](int64_t a, int64_t b) { return groups.Precedes(b, a); });
    return attrs_.groups - std::ssize(barred) < attrs_.groups_kept ? flaw : std::nullopt;
  }

  std::optional<Flaw> CheckOrder(int64_t token, const std::vector<Pick>& picks,
                                 const Standings& experts) const {
    for (auto early = picks.begin(); early != picks.end(); ++early) {
      for (auto late = early + 1; late != picks.end(); ++late) {
        if (!experts.Precedes(late->index, early->index)) continue;
        return Flaw{Role::kIndex,
                    early->place,
                    {"order", Cat(Named(token, early->index), " comes before ",
                                  Named(token, late->index), ", which is ahead of it")}};
      }
    }
    return std::nullopt;
  }

  const RouteAttrs& attrs_;
  int64_t size_;  // Of a group.
  RowCursor tokens_;
  mutable Picks picks_;
};

// Whether the standings of the experts or the groups, under `strict`, pass `test` for any token.
bool AnyStandings(const Case& c, bool (*test)(const Standings&)) {
  for (int64_t token = 0; token < c.x().shape()[0]; ++token) {
    const Standings experts =
        OfExperts(c, RowOf(c.x(), 1, token), {Order::OfSorting(Direction::kMax)});
    if (test(experts) || test(OfGroups(experts, c.attrs.As<RouteAttrs>()))) return true;
  }
  return false;
}

bool Rounds(const Standings& standings) {
  return !std::ranges::all_of(standings.bounds, &Bounds::exact);
}

bool Ties(const Standings& standings) {
  std::vector<Bounds> sorted = standings.bounds;
  const Order& order = standings.order;
  std::ranges::sort(sorted, [&](Scalar a, Scalar b) { return order.Beats(a, b); }, &Bounds::most);
  return std::ranges::adjacent_find(
             sorted, [&](Scalar a, Scalar b) { return order.Tied(a, b); }, &Bounds::most) !=
         sorted.end();
}

class RouteFamily : public FamilyJudge {
 public:
  std::unique_ptr<Examiner> Examine(const Case& c, const Model& model,
                                    const Tensors& answer) const override {
    return std::make_unique<RouteExaminer>(c, model, answer);
  }

  Ops Under(Rule rule) const override {
    using enum Rule;
    return RuleSet{kTieOrder, kNaNOrder, kZeros, kZeroK, kIndexOverflow}.Has(rule)
               ? OpsOf(Family::kRoute)
               : Ops{};
  }

  bool LeavesOpen(const Case& c) const override {
    return !c.attrs.As<RouteAttrs>().sorted || AnyStandings(c, Rounds);
  }

  Traits AttrTraits(const Case& c) const override {
    const auto& attrs = c.attrs.As<RouteAttrs>();
    Traits traits;
    traits.AddIf(!attrs.sorted, Trait::kUnsorted);
    traits.AddIf(attrs.groups_kept < attrs.groups, Trait::kGroups);
    traits.AddIf(attrs.group_score == GroupScore::kTop2Sum, Trait::kTop2Sum);
    return traits;
  }

  Traits DeepTraits(const Case& c) const override {
    Traits traits;
    traits.AddIf(AnyStandings(c, Ties), Trait::kTie);
    for (const Scalar bias : c.inputs[1]) traits.AddIf(!bias.IsZero(), Trait::kBias);
    return traits;
  }
  Traits IncidentalTraits(Op) const override { return {Trait::kMatrix, Trait::kTie}; }
};

}  // namespace

const FamilyJudge& RouteJudge() {
  static const RouteFamily kFamily;
  return kFamily;
}

}  // namespace tiebreak
