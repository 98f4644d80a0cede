// A kernel that is no file's but a test's, with its closure and its fixtures. The Python process
// that ran this command starts each worker; python/tiebreak/_launcher.py is that side.
//
// A request to the launcher is the tables as JSON, with descriptors: a socket for the replies, then
// for a worker its socket, its log and its two files. The first reply is the kernel's abilities if
// no worker is wanted, and otherwise the worker's process ID. After that, "ended" gets 0 or 1, and
// "kill" gets a wait status.
#pragma once

#include <string>

#include "targets/python/python_target.h"

namespace tiebreak {

// Throws InputError if the kernel's declaration cannot be used. A worker starts with the first
// call.
TargetFactory LaunchedTargets(int launcher, const std::string& name, const ResultShapes& shapes);

}  // namespace tiebreak
