#include "targets/highway/leaves.h"

#include <hwy/targets.h>

#include <algorithm>
#include <cctype>
#include <vector>

namespace tiebreak::highway {

std::span<const Isa> RunnableIsas() {
  static const std::vector<Isa> kIsas = [] {
    std::vector<Isa> isas;
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      std::string name = hwy::TargetName(target);
      std::ranges::transform(name, name.begin(), [](char c) { return std::tolower(c); });
      isas.push_back(
          {name, ReduceLeavesFor(target), IndexLeavesFor(target), ArithmeticLeavesFor(target)});
    }
    return isas;
  }();
  return kIsas;
}

}  // namespace tiebreak::highway
