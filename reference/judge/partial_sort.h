// Legal results of partial_sort and nth_element: a permutation of each row, in order as far as
// asked.
#pragma once

#include <memory>

#include "reference/judge/examiner.h"

namespace tiebreak {

std::unique_ptr<Examiner> ExaminePartialSort(const Case& c, const Model& model,
                                             const Tensors& answer);

}  // namespace tiebreak
