#include <optional>

#include "targets/highway/kernels.h"
#include "targets/highway/panel.h"
#include "targets/kernel_target.h"

namespace tiebreak {

std::unique_ptr<Target> OpenThreadedHighway() {
  // Threads do not survive a fork, so they start with the first call.
  const Kernel kernel = [team = std::optional<highway::Team>()](const Case& c,
                                                                const Allocate& allocate) mutable {
    if (!team) {
      team = highway::MakeTeam(3);
      team->least_part_bytes = 1;
    }
    team->most_parts = 2 + c.x().size() % 7;
    return highway::Compute(highway::RunnableIsas().front(), c, allocate, &*team);
  };
  return MakeKernelTarget("highway:threads", kernel,
                          {.ops = OpsOf(Family::kReduce), .checks_calls = true});
}

}  // namespace tiebreak
