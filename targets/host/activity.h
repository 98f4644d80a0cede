// Tells a process that is compiling from one that hangs.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>

namespace tiebreak {

// A compiler, an autotuner or an import starts programs or takes new memory as it goes. A deadlock
// and an endless loop seldom do.
class BuildWatch {
 public:
  // For a call that starts now, in the group of processes that `leader` leads.
  explicit BuildWatch(pid_t leader);

  // Whether the group has had page faults since the last look, or holds a process that the call
  // started.
  bool Building();

 private:
  pid_t leader_;
  int64_t start_;  // In clock ticks since boot.
  std::optional<int64_t> faults_;
};

}  // namespace tiebreak
