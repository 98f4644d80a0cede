// RapidCheck generators of valid cases, and a seeded way to check a property with them.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/case.h"

namespace tiebreak {

// Says what is wrong with a case, or nothing.
using Property = std::function<std::string(const Case&)>;

struct Counterexample {
  Case call;  // Shrunk.
  std::string complaint;
};

// Tries `count` cases of those operators, the same ones on every run. Their floats include NaN,
// infinities, both zeros and denormals, and ties are common.
std::optional<Counterexample> Falsify(Ops ops, int count, const Property& property);

}  // namespace tiebreak
