#include "targets/highway/panel.h"

#include "targets/highway/kernels.h"
#include "targets/kernel_target.h"

namespace tiebreak {

Panel OpenHighway(std::string_view name) {
  Panel panel;
  std::vector<std::string> runnable;
  for (const highway::Isa& isa : highway::RunnableIsas()) {
    runnable.push_back(Cat("highway:", isa.name));
    if (name != "highway" && name != runnable.back()) continue;
    const Kernel kernel = [&isa](const Case& c, const Allocate& allocate) {
      return highway::Compute(isa, c, allocate);
    };
    panel.push_back(MakeKernelTarget(runnable.back(), kernel, {.checks_calls = true}));
  }
  RequireInput(!panel.empty(), "unknown target \"", name, "\"; this CPU runs: ", Join(runnable));
  return panel;
}

}  // namespace tiebreak
