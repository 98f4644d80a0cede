// Runs a kernel in this process, and watches what it does to memory.
#pragma once

#include <stdexcept>
#include <string>

#include "targets/kernel.h"
#include "targets/target.h"

namespace tiebreak {

// What a kernel throws for a valid case that it does not implement.
class NotImplemented : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What is thrown for a kernel that does not keep to its interface.
class BrokenKernel : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Its operands, and what it allocates, are staged between guard pages. `own` is its `before` or
// its `reference`, for the operators that are declared with one.
std::unique_ptr<Target> MakeKernelTarget(std::string name, Kernel kernel, Abilities abilities,
                                         Kernel own = {});

}  // namespace tiebreak
