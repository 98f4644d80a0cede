#include "fuzz/plan/planner.h"

#include <set>

#include "core/testing.h"
#include "fuzz/generate/families.h"

namespace tiebreak {
namespace {

// Takes a plan to its end as a right kernel would, and shows `visit` each call.
PlanReport Complete(
    const Scope& scope, Op op, const std::function<void(const Case&)>& visit = [](const Case&) {}) {
  const auto progress = std::make_unique<PlanProgress>();
  Planner planner(Plan(scope, op), scope, 1, *progress);
  while (std::optional<Planner::Step> step = planner.Next(HUGE_VAL)) {
    // Nothing but the bytes may carry the call.
    const Recipe recipe = Recipe::Of(step->recipe.input());
    const Decoded decoded = Decode(recipe, scope);
    const Judge judge(decoded.call, *scope.profile);
    Facts facts(recipe, decoded, judge, scope);
    if (!planner.Serves(*step, facts)) continue;
    visit(decoded.call);
    planner.Record(recipe, facts, {});
  }
  return planner.Report();
}

Abilities Usual() {
  Abilities abilities;
  abilities.domains.fill(
      {.types = {DType::kF32, DType::kBF16, DType::kI32}, .index_types = {DType::kI32}});
  return abilities;
}

}  // namespace

TEST_CASE("every operator's plan can be completed, with each extent past 2^16") {
  Abilities abilities;
  abilities.domains.fill({.types = {DType::kF32, DType::kI32},
                          .index_types = {DType::kI32},
                          .layouts = {{{LayoutLimit::kRows}}}});
  const Scope scope(abilities, StrictProfile(), Ops::All(), 220'000);
  for (const Op op : Ops::All()) {
    INFO(Name(op));
    Sizes most;
    const PlanReport report = Complete(scope, op, [&](const Case& c) {
      if (!Judge(c, StrictProfile()).strict_answer()) return;
      const Sizes sizes = GeneratorOf(op).Measure(c);
      for (const size_t i : Sizes::kExtents) most[i] = std::max(most[i], sizes[i]);
    });
    CHECK(Join(report.left).empty());
    CHECK(Join(report.impossible_sizes).empty());
    CHECK(std::min(most.length, UsageOf(op).longest - 1) >=
          std::min<int64_t>(1 << 16, UsageOf(op).longest / 2));
    CHECK(std::max(most.outer, UsageOf(op).counted == Counted::kIndices ? most.count : 0) >
          1 << 16);
  }
}

TEST_CASE("the plan pairs each type with each listed value, and those with each other") {
  Abilities abilities = Usual();
  Domain& domain = abilities[Op::kGroupedTopK];
  domain.length = Numbers({{8, 512, 8}});
  domain.attrs = {{Attr::kK, Numbers({{1, 1}, {3, 3}})},
                  {Attr::kGroups, Numbers({{1, 2}, {4, 4}, {8, 8}})}};
  std::set<std::string> seen;
  Complete(Scope(abilities, StrictProfile(), Ops::All(), 20'000), Op::kGroupedTopK,
           [&](const Case& c) {
             const auto& attrs = c.attrs.As<RouteAttrs>();
             seen.insert({Cat(c.x().dtype(), " groups ", attrs.groups),
                          Cat(c.x().dtype(), " k ", attrs.k), Cat(attrs.k, " of ", attrs.groups)});
           });
  CHECK(seen.size() == 2 * 4 + 2 * 2 + 2 * 4);
}

TEST_CASE("a call meets an obligation by what it has, not by what was asked for") {
  const Scope scope(Usual(), StrictProfile());
  const Plan plan(scope, Op::kArgmax);
  const auto past = std::ranges::find(plan.obligations(), "length past 2^16",
                                      [&](const Obligation& each) { return plan.NameOf(each); });
  REQUIRE(past != plan.obligations().end());
  const Recipe recipe = plan.Aim(past->conditions, 0, Draw(1));
  Decoded decoded = Decode(recipe, scope);
  const auto met = [&] {
    const Judge judge(decoded.call, StrictProfile());
    Facts facts(recipe, decoded, judge, scope);
    return plan.MetBy(*past, facts);
  };
  CHECK(met());
  decoded.call.x().FillFootprint(Scalar::FromInt(decoded.call.x().dtype(), 0));
  CHECK_FALSE(met());  // The answer is now the first element.
}

}  // namespace tiebreak
