// The ways of searching that the score compares.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "fuzz/campaign/settings.h"

namespace tiebreak {

struct Detection {
  double seconds = 0;
  int64_t calls = 0;
};

struct Method {
  std::string_view name;
  // Searches from nothing until the first failure, or until the run ends.
  std::optional<Detection> (*search)(const TargetFactory&, const RunSettings&);
};

// The product, then libFuzzer alone, then the baselines.
std::vector<Method> AllMethods();

}  // namespace tiebreak
