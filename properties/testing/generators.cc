#include "properties/testing/generators.h"

#include <cstdlib>
#include <set>

#include "core/files/case_json.h"
#include "core/files/digest.h"
#include "fuzz/generate/decode.h"
#include "fuzz/generate/families.h"
#include "fuzz/shrink/shrinker.h"
#include "properties/judged_domain.h"
#include "properties/reference_target.h"
#include "targets/highway/targets.h"

namespace tiebreak {
namespace {

constexpr int64_t kMostElements = 600;

// RapidCheck would otherwise take a random seed.
const int kSeeded = setenv("RC_PARAMS", "seed=1 max_success=300 max_discard_ratio=20", 0);

// The traits of a call that the generators may give.
std::optional<Traits> TraitsIfValid(const Case& c, const Domain& domain) {
  if (Outside(domain, c)) return std::nullopt;
  const Judge judge(c, StrictProfile());
  if (!Answerable(domain, StrictProfile()[c.op], judge)) return std::nullopt;
  return TraitsOf(c, judge);
}

// Told that every step passes, the shrinker offers each step that it has.
std::vector<Case> Steps(const Case& c, const Domain& domain, std::set<uint64_t> seen) {
  std::vector<Case> steps;
  const Predicate collect = [&](const Case& step, Traits allowed) -> std::optional<Traits> {
    const std::optional<Traits> traits = TraitsIfValid(step, domain);
    if (traits && allowed.HasAll(*traits) && seen.insert(DigestOf(step)).second)
      steps.push_back(step);
    return std::nullopt;
  };
  Shrinker(
      c, *TraitsIfValid(c, domain), GeneratorOf(c.op), collect, [] { return false; }, domain)
      .Run();
  return steps;
}

// One step may undo another, so none leads back to a case on the `path` here.
rc::Shrinkable<Case> ShrinkableOf(const Case& c, const Domain& domain, std::set<uint64_t> path) {
  path.insert(DigestOf(c));
  return rc::shrinkable::lambda(
      [c] { return c; },
      [=] {
        return rc::seq::map(rc::seq::fromContainer(Steps(c, domain, path)),
                            [=](const Case& step) { return ShrinkableOf(step, domain, path); });
      });
}

}  // namespace

void showValue(const Case& c, std::ostream& out) { out << FormatJson(ToJson(Scenario{c}, {})); }

rc::Gen<Case> gen::ValidCall(Ops ops, const Domain& domain) {
  Abilities abilities{.interpreted = true};
  abilities.domains.fill(domain);
  const auto scope = std::make_shared<Scope>(abilities, StrictProfile(), ops, kMostElements);
  const auto draw_one = [=](rc::Random random, int /*size*/) {
    for (Draw draw(random.next());;) {
      const Case c = Decode(Recipe::Random(draw.Pick(ops), draw.Fork()), *scope).call;
      if (TraitsIfValid(c, domain)) return ShrinkableOf(c, domain, {});
    }
  };
  return rc::Gen<Case>(draw_one).as(Cat("a valid call of ", Join(ops, " or ")));
}

rc::Gen<Case> gen::NonEmptyCall(Ops ops, const Domain& domain) {
  return rc::gen::suchThat(ValidCall(ops, domain), [](const Case& c) { return c.x().size() > 0; })
      .as(Cat("a call of ", Join(ops, " or "), " with data"));
}

const TargetGroup& RightTargets() {
  static const TargetGroup kGroup = [] {
    TargetGroup group = OpenHighway();
    group.push_back(MakeReferenceTarget());
    return group;
  }();
  return kGroup;
}

}  // namespace tiebreak
