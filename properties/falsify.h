// Checks a property with RapidCheck, on cases from the fuzzer's own generator.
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

// Tries `count` valid cases of those operators, the same ones on every run.
std::optional<Counterexample> Falsify(Ops ops, int count, const Property& property);

}  // namespace tiebreak
