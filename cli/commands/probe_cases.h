// The cases that `tiebreak probe` gives a target, and their outcomes in words.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/case.h"
#include "reference/rules.h"

namespace tiebreak {

struct ProbeCase {
  Rule rule;
  Op op;
  std::string situation;
  DTypes types;
  // `size` is at least 5.
  std::function<Case(DType, int64_t size)> make;
  // What an answer of the right type and shape amounts to.
  std::function<std::string(const Case&, const Tensor& answer)> read;
};

std::vector<ProbeCase> ProbeCases();

}  // namespace tiebreak
