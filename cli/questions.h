// The questions that `tiebreak probe` puts to a target: one case each, and its outcome in words.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/case.h"
#include "reference/rules.h"

namespace tiebreak {

struct Question {
  Rule rule;
  Op op;
  std::string situation;
  DTypes types;
  // `size` is at least 5.
  std::function<Case(DType, int64_t size)> pose;
  // What an answer of the right type and shape amounts to.
  std::function<std::string(const Case&, const Tensor& answer)> read;
};

std::vector<Question> ProbeQuestions();

}  // namespace tiebreak
