#include "fuzz/entry_points/family_fuzzer.h"

#include <cstdio>
#include <cstdlib>

#include "fuzz/entry_points/engines.h"
#include "fuzz/trial.h"
#include "targets/highway/targets.h"

namespace tiebreak {

std::optional<std::string> FirstFailure(const Recipe& recipe, const Scope& scope,
                                        const TargetGroup& group) {
  const Scenario scenario = ScenarioOf(recipe, scope);
  const Case& c = scenario.call;
  Trial trial(c, *scope.profile);
  for (const auto& member : group) {
    const Verdict verdict = Replay(scenario, trial, *member, *scope.profile);
    if (!verdict.failed()) continue;
    return Cat(member->name(), ": ", verdict.fault.detail,
               "\nTo see the smallest case, give this input to `tiebreak shrink`.\n",
               CrashLine(c.op, verdict.fault));
  }
  return std::nullopt;
}

void FuzzHighway(std::string_view family, std::span<const uint8_t> input) {
  static const TargetGroup kGroup = OpenHighwayWithCuts();
  static const Scope kScope(kGroup.front()->abilities(), StrictProfile());
  const Recipe recipe = Recipe::Of(input);
  if (Name(Info(recipe.op()).family) != family) return;
  if (const std::optional<std::string> report = FirstFailure(recipe, kScope, kGroup)) {
    std::fputs(report->c_str(), stderr);
    std::abort();
  }
}

}  // namespace tiebreak
