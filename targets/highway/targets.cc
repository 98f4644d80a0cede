#include "targets/highway/targets.h"

#include "targets/highway/kernels.h"
#include "targets/host/kernel_target.h"

namespace tiebreak {

TargetGroup OpenHighway(std::string_view name) {
  TargetGroup group;
  std::vector<std::string> runnable;
  for (const highway::Isa& isa : highway::RunnableIsas()) {
    runnable.push_back(Cat("highway:", isa.name));
    if (name != "highway" && name != runnable.back()) continue;
    const Kernel kernel = [&isa](const Case& c, const Allocate& allocate) {
      return highway::Compute(isa, c, allocate);
    };
    group.push_back(MakeKernelTarget(runnable.back(), kernel,
                                     {.ops = highway::Operators(), .checks_calls = true}));
  }
  RequireInput(!group.empty(), "unknown target \"", name, "\"; this CPU runs: ", Join(runnable));
  return group;
}

TargetGroup OpenHighwayWithCuts() {
  const Kernel kernel = [](const Case& c, const Allocate& allocate) {
    const auto backwards = [](int64_t count, const std::function<void(int64_t)>& task) {
      while (count > 0) task(--count);
    };
    const highway::ThreadPool pool{2 + c.ElementTotal() % 7, 1, backwards};
    return highway::Compute(highway::RunnableIsas().front(), c, allocate, &pool);
  };
  TargetGroup group = OpenHighway();
  group.push_back(MakeKernelTarget("highway:threads", kernel,
                                   {.ops = highway::ThreadedOperators(), .checks_calls = true}));
  return group;
}

}  // namespace tiebreak
