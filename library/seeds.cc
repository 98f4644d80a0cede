#include "library/seeds.h"

#include "fuzz/plan/planner.h"

namespace tiebreak {

void WriteSeeds(const Scope& scope, double seconds, const Path& folder) {
  for (const Op op : scope.ops) {
    const auto progress = std::make_unique<PlanProgress>();
    Planner planner(Plan(scope, op, false), scope, 1, *progress);
    while (std::optional<Planner::Step> step = planner.Next(seconds)) {
      const Decoded decoded = Decode(step->recipe, scope);
      const Judge judge(decoded.call, *scope.profile);
      Facts facts(step->recipe, decoded, judge, scope);
      if (!planner.Serves(*step, facts)) continue;
      // No kernel is called, so that one which is wrong still builds.
      planner.Record(step->recipe, facts, Verdict::Passed());
      const std::span<const uint8_t> bytes = step->recipe.input();
      WriteFile(folder / Cat(op, "-", step->recipe.Digest()),
                {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    }
  }
}

}  // namespace tiebreak
