#include <optional>

#include "targets/highway/kernels.h"
#include "targets/highway/targets.h"
#include "targets/host/kernel_target.h"

namespace tiebreak {

std::unique_ptr<Target> OpenThreadedHighway() {
  // Threads do not survive a fork, so they start with the first call.
  const Kernel kernel = [pool = std::optional<highway::ThreadPool>()](
                            const Case& c, const Allocate& allocate) mutable {
    if (!pool) {
      pool = highway::MakeThreadPool(3);
      pool->least_part_bytes = 1;
    }
    pool->most_parts = 2 + c.x().size() % 7;
    return highway::Compute(highway::RunnableIsas().front(), c, allocate, &*pool);
  };
  return MakeKernelTarget("highway:threads", kernel,
                          {.ops = highway::ThreadedOperators(), .checks_calls = true});
}

}  // namespace tiebreak
