// A kernel that lives in the Python process that ran this command, where its closure, its fixtures
// and its device are. python/tiebreak/_caller.py is the other side.
//
// Each target sends the caller a socket and a file of its own, and speaks as remote_target.h says.
// The caller serves one call at a time, and sends "started" when it takes one up. To end a hang,
// the target sends "stop" and SIGURG.
#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <string>

#include "targets/target.h"

namespace tiebreak {

struct Caller {
  int socket = -1;
  pid_t pid = 0;
  pid_t command = 0;  // This command's first process.
  // Told of a call that the caller will not outlive. The command then ends.
  std::function<void(const Case&, const Outcome&)> lost;
};

// Throws InputError if the kernel's declaration cannot be used.
std::unique_ptr<Target> OpenCaller(std::string name, const Caller& caller);

}  // namespace tiebreak
