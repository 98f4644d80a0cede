#include "fuzz/family_fuzzer.h"

#include <cstdio>
#include <cstdlib>

#include "fuzz/features.h"
#include "fuzz/trial.h"
#include "targets/highway/panel.h"

namespace tiebreak {

std::optional<std::string> FirstFailure(const Recipe& recipe, const Scope& scope,
                                        const Panel& panel) {
  const Case c = Decode(recipe, scope).call;
  Trial trial(c, *scope.profile);
#ifndef TIEBREAK_EDGES_ONLY  // Semantic features would make the committed corpus ten times larger.
  ReportShape(c);
  ReportMeaning(c, trial.judge());
#endif
  for (const auto& member : panel) {
    const Ruling ruling = trial.Run(*member);
    if (!ruling.failed()) continue;
    const Fault& fault = ruling.fault;
    // The instruction set stays out of the signature, since it changes with the machine.
    return Cat(member->name(), ": ", fault.detail,
               "\nTo see the smallest case, give this input to `tiebreak shrink`.\n"
               "Assertion failure: ",
               c.op, "-", fault.kind, fault.broke.empty() ? "" : "-", fault.broke, "\n");
  }
  return std::nullopt;
}

void FuzzHighway(std::string_view family, std::span<const uint8_t> input) {
  static const Panel kPanel = OpenHighwayWithCuts();
  static const Scope kScope(kPanel.front()->abilities(), StrictProfile());
  const Recipe recipe = Recipe::Of(input);
  if (Name(Info(recipe.NamedOp()).family) != family) return;
  if (const std::optional<std::string> report = FirstFailure(recipe, kScope, kPanel)) {
    std::fputs(report->c_str(), stderr);
    std::abort();
  }
}

}  // namespace tiebreak
