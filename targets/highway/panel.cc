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

Panel OpenHighwayWithCuts() {
  const Kernel kernel = [](const Case& c, const Allocate& allocate) {
    const auto backwards = [](int64_t count, const std::function<void(int64_t)>& task) {
      while (count > 0) task(--count);
    };
    const highway::Team team{2 + c.ElementTotal() % 7, 1, backwards};
    return highway::Compute(highway::RunnableIsas().front(), c, allocate, &team);
  };
  Panel panel = OpenHighway();
  panel.push_back(MakeKernelTarget("highway:threads", kernel,
                                   {.ops = OpsOf(Family::kReduce), .checks_calls = true}));
  return panel;
}

}  // namespace tiebreak
