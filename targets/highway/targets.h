// The Highway kernels as targets, one for each instruction set.
#pragma once

#include <string_view>

#include "targets/target.h"

namespace tiebreak {

// "highway" is every instruction set that this CPU runs, and "highway:avx2" is one.
TargetGroup OpenHighway(std::string_view name = "highway");

// For fuzzers that must stay on one thread: all of those, and then the best one again with every
// search cut into parts as threads would cut it.
TargetGroup OpenHighwayWithCuts();

// The best instruction set on three threads, which share even a tensor of two elements.
std::unique_ptr<Target> OpenThreadedHighway();

}  // namespace tiebreak
