// The ways of searching that the score compares.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "fuzz/campaign/plan.h"

namespace tiebreak {

struct Detection {
  double seconds = 0;
  int64_t cases = 0;
};

struct Method {
  std::string_view name;
  // Searches from nothing until the first failure, or until the plan's time or cases run out.
  std::optional<Detection> (*search)(const TargetFactory&, const Plan&);
};

// The product, then the product without each of its parts, then the baselines.
std::vector<Method> AllMethods();

}  // namespace tiebreak
