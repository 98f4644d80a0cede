// Tells a process that is compiling from one that hangs.
#pragma once

#include <utility>

#include "targets/host/system.h"

namespace tiebreak {

// A compiler, an autotuner or an import starts programs or takes new memory as it goes. A deadlock
// and an endless loop seldom do.
class BuildWatch {
 public:
  // For a call that starts now, in the group of processes that `leader` leads.
  explicit BuildWatch(pid_t leader) : leader_(leader) {}

  // Whether the group has had page faults since the last look, or holds a process that the call
  // started.
  bool Building() {
    const auto [faults, started] = GroupActivity(leader_, start_);
    const int64_t earlier = std::exchange(faults_, faults);
    return (earlier != kNotSeen && earlier != faults) || started;
  }

 private:
  static constexpr int64_t kNotSeen = -1;

  pid_t leader_;
  int64_t start_ = ProcessTicks();
  int64_t faults_ = kNotSeen;
};

}  // namespace tiebreak
