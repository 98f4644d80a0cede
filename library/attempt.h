// One attempt at a check. It runs in a fork of the test's process, so that the test's own signal
// handlers, floating-point mode and allocator stay as they are.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "library/request.h"
#include "targets/host/child.h"

namespace tiebreak {

struct Attempted {
  std::string text;  // As the command would print it.
  Json report;
};

class Attempt {
 public:
  // In the forks: gives what is to be called in place of one member of one part.
  using Hosting =
      std::function<std::unique_ptr<Target>(std::unique_ptr<Target>, size_t part, size_t member)>;

  Attempt(const Request& request, const Hosting& hosting = {});

  // Nothing, if `abandoned` became true first. Throws InputError if the check could not be made.
  std::optional<Attempted> Wait(const std::function<bool()>& abandoned);

 private:
  ScratchFolder scratch_;
  Descriptor terminal_;
  Child child_;
};

}  // namespace tiebreak
