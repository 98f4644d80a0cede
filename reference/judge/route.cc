// Legal results of grouped_top_k.
#include "reference/semantics/route.h"

#include <algorithm>
#include <cmath>

#include "reference/judge/families.h"
#include "reference/judge/route_standings.h"
#include "reference/profile.h"

namespace tiebreak {
namespace {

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

// The scores of a call and their standings, under one arithmetic.
struct Routing {
  Routing(const Case& c, Arithmetic arithmetic) : scores(c, arithmetic), standings(c, scores) {}

  TokenScores scores;
  Standings standings;
};

// Whether it is NaN, or great enough to be part of a sum that is.
bool Unusual(double value) { return !(std::abs(value) < 0x1p14); }

class RouteExaminer : public ChoiceExaminer {
 public:
  RouteExaminer(const Case& c, const Model& model, const Tensors& answer)
      : ChoiceExaminer(c, model, answer, 1),
        attrs_(c.attrs.As<RouteAttrs>()),
        size_(c.x().shape()[1] / attrs_.groups),
        unusual_bias_(std::ranges::any_of(BiasOf(c), Unusual)),
        tokens_(c.x(), 1),
        widened_(c, Arithmetic::kWidened),
        narrow_(c, Arithmetic::kStorage) {}

 private:
  std::optional<Flaw> FlawIn(int64_t token, const Rules& rules) const override {
    const Tensor& row = tokens_[token];
    if (auto flaw = ReadPicks(token, row, picks_)) return flaw;
    auto& reading = ArithmeticOf(rules) == Arithmetic::kWidened ? widened_ : narrow_;
    auto& scores = reading.scores;
    Standings& standings = reading.standings;
    scores.MoveTo(token);
    if (auto flaw = ComputesWeights(call()) ? CheckWeights(token, scores)
                                            : CheckValues(token, row, picks_, rules))
      return flaw;
    if (AdmitsStrictValues(rules) && HasModelIndices(token)) return std::nullopt;
    // A sum may be special though neither of its terms is.
    SpecialValues special{.nan = unusual_bias_, .tiny = true};
    for (int64_t expert = 0; expert < row.size(); ++expert)
      special.nan |= Unusual(scores.score(expert));
    return FlawUnderAll(SortOrdersFor(special, Direction::kMax, rules), [&](const Order& order) {
      standings.Rank(order, rules);
      const std::optional<Flaw> flaw = CheckChoice(token, standings);
      return flaw || !attrs_.sorted ? flaw : CheckOrder(token, picks_.list, standings);
    });
  }

  std::optional<Flaw> CheckWeights(int64_t token, TokenScores& scores) const {
    const Tensor& given = ValuesOf(token);
    if (!given.present()) return std::nullopt;
    for (int64_t place = 0; const Estimate& weight : scores.Weights(picks_.list)) {
      if (!weight.Admits(given.Flat(place).ToDouble())) {
        Breach breach = weight.Missed(given.Flat(place));
        breach.detail = Cat("for ", Named(token, picks_.list[place].index), ", ", breach.detail);
        return Flaw{Role::kData, place, breach};
      }
      ++place;
    }
    return std::nullopt;
  }

  std::string Named(int64_t token, int64_t expert) const {
    const Scalar score = call().x().At({token, expert});
    const bool activated = attrs_.activation != Activation::kNone;
    return Cat("expert ", expert, " (", activated ? Cat(attrs_.activation, " of ") : "", score,
               HasAllOperands(call())
                   ? Cat(activated ? "," : "", " + ", call().inputs[1].Flat(expert))
                   : "",
               ")");
  }

  // Some set of groups must hold every pick and no better expert, and no better group be outside
  // it.
  std::optional<Flaw> CheckChoice(int64_t token, const Standings& standings) const {
    const std::vector<Pick>& picks = picks_.list;
    const auto precedes = [&](int64_t a, int64_t b) {
      return !standings.groups().empty() && standings.GroupPrecedes(a, b);
    };
    double bar = HUGE_VAL;  // No expert below it is ahead of a pick.
    std::vector<int64_t> needed;
    for (const auto [index, place] : picks) {
      const double least = standings.experts()[index].least;
      bar = std::isnan(least) ? -HUGE_VAL : std::min(bar, least);
      const int64_t group = index / size_;
      if (std::ranges::count(needed, group) > 0) continue;
      needed.push_back(group);
      Close(needed, attrs_.groups, precedes);
      if (std::ssize(needed) <= attrs_.groups_kept) continue;
      return Flaw{Role::kIndex,
                  place,
                  {"group", Cat(Named(token, index), " is chosen, but its group ", group,
                                " cannot be among the ", attrs_.groups_kept, " kept")}};
    }
    std::vector<int64_t> barred;
    std::optional<Flaw> flaw;
    for (int64_t rival = 0; rival < std::ssize(picks_.taken); ++rival) {
      if (standings.Below(rival, bar) || picks_.taken[rival] != 0) continue;
      const int64_t group = rival / size_;
      if (!barred.empty() && barred.back() == group) continue;
      const auto beaten = std::ranges::find_if(
          picks, [&](const Pick& pick) { return standings.ExpertPrecedes(rival, pick.index); });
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
    Close(barred, attrs_.groups, [&](int64_t a, int64_t b) { return precedes(b, a); });
    return attrs_.groups - std::ssize(barred) < attrs_.groups_kept ? flaw : std::nullopt;
  }

  std::optional<Flaw> CheckOrder(int64_t token, const std::vector<Pick>& picks,
                                 const Standings& standings) const {
    for (auto early = picks.begin(); early != picks.end(); ++early) {
      for (auto late = early + 1; late != picks.end(); ++late) {
        if (!standings.ExpertPrecedes(late->index, early->index)) continue;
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
  bool unusual_bias_;
  RowCursor tokens_;
  mutable Routing widened_;
  mutable Routing narrow_;
  mutable Picks picks_;
};

// Whether the bounds of the experts or the groups, under `strict`, pass `test` for any token.
bool AnyStandings(const Case& c, bool (*test)(const std::vector<Bounds>&)) {
  Routing routing(c, Arithmetic::kWidened);
  for (int64_t token = 0; token < c.x().shape()[0]; ++token) {
    routing.scores.MoveTo(token);
    routing.standings.Rank(Order::OfSorting(Direction::kMax), StrictProfile()[c.op]);
    if (test(routing.standings.experts()) || test(routing.standings.groups())) return true;
  }
  return false;
}

bool Rounds(const std::vector<Bounds>& bounds) {
  return !std::ranges::all_of(bounds, &Bounds::exact);
}

bool Ties(const std::vector<Bounds>& bounds) {
  std::vector<uint64_t> ranks;
  ranks.reserve(bounds.size());
  for (const Bounds& each : bounds)
    ranks.push_back(Order{}.Rank(Scalar::FromDouble(DType::kF64, each.most)));
  std::ranges::sort(ranks);
  return std::ranges::adjacent_find(ranks) != ranks.end();
}

class RouteFamily : public FamilyJudge {
 public:
  std::unique_ptr<Examiner> Examine(const Case& c, const Model& model,
                                    const Tensors& answer) const override {
    return std::make_unique<RouteExaminer>(c, model, answer);
  }

  Ops Under(Rule rule) const override {
    using enum Rule;
    return RuleSet{kTieOrder, kNaNOrder, kZeros, kZeroK, kIndexOverflow, kLossPrecision}.Has(rule)
               ? OpsOf(Family::kRoute)
               : Ops{};
  }

  bool Computes(const Case& c) const override { return ComputesWeights(c); }
  bool LeavesOpen(const Case& c) const override {
    return !c.attrs.As<RouteAttrs>().sorted || ComputesWeights(c) || AnyStandings(c, Rounds);
  }

  Ops Differentiable() const override { return OpsOf(Family::kRoute); }
  void Differentiate(const Case& c, const Tensors& answer, const Rules& rules,
                     Gradients& gradients) const override {
    if (!ComputesWeights(c))
      return gradients.Follow({Op::kGatherElements, GatherAttrs{.axis = 1}, {c.x(), answer[1]}});
    TokenScores scores(c, ArithmeticOf(rules));
    std::vector<Pick> picks(c.attrs.As<RouteAttrs>().k);
    for (int64_t token = 0; token < c.x().shape()[0]; ++token) {
      for (int64_t place = 0; place < std::ssize(picks); ++place)
        picks[place] = {answer[1].At({token, place}).ToInt(), place};
      scores.MoveTo(token);
      scores.Differentiate(token, picks, gradients);
    }
  }

  Traits AttrTraits(const Case& c) const override {
    const auto& attrs = c.attrs.As<RouteAttrs>();
    Traits traits;
    traits.AddIf(!attrs.sorted, Trait::kUnsorted);
    traits.AddIf(attrs.groups_kept < attrs.groups, Trait::kGroups);
    traits.AddIf(attrs.group_score == GroupScore::kTop2Sum, Trait::kTop2Sum);
    traits.AddIf(attrs.activation == Activation::kSoftmax, Trait::kSoftmax);
    traits.AddIf(attrs.activation == Activation::kSigmoid, Trait::kSigmoid);
    traits.AddIf(attrs.renormalize, Trait::kRenormalize);
    traits.AddIf(attrs.scale != 1, Trait::kScale);
    return traits;
  }

  Traits DeepTraits(const Case& c) const override {
    Traits traits;
    traits.AddIf(AnyStandings(c, Ties), Trait::kTie);
    for (const double bias : BiasOf(c)) traits.AddIf(bias != 0, Trait::kBias);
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
