// Judges anything that amounts to a scatter.
#pragma once

#include <memory>

#include "reference/judge/examiner.h"
#include "reference/semantics/scatter.h"

namespace tiebreak {

std::unique_ptr<Examiner> ExamineScatter(Scatter scatter, const Model& model,
                                         const Tensors& answer);

}  // namespace tiebreak
