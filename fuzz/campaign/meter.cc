#include "fuzz/campaign/meter.h"

#include <algorithm>

#include "fuzz/generate/families.h"

namespace tiebreak {

double ModelledSeconds(const Case& c, const Judge& judge, const Abilities& abilities) {
  constexpr double kInterpretedCallSeconds = 1.2e-4;
  constexpr double kMostSecondsPerElement = 1e-6;
  const double call = abilities.interpreted ? kInterpretedCallSeconds : Meter::CostOf(0);
  if (!judge.strict_answer()) return call + Meter::CostOf(c.ElementTotal()) - Meter::CostOf(0);
  // A shape that needs no storage costs nothing.
  const auto elements =
      static_cast<double>(c.ElementTotal() + judge.strict_answer()->front().size());
  return call + std::min(UsageOf(c.op).SecondsAt(GeneratorOf(c.op).Measure(c)),
                         kMostSecondsPerElement * elements);
}

}  // namespace tiebreak
