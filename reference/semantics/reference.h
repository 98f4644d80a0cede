// The scalar reference: the specification of every operator. docs/operators.md says it in words.
#pragma once

#include "core/case.h"
#include "reference/semantics/evaluation.h"

namespace tiebreak {

// The answer under `strict`. Throws InvalidCase, naming the cause, if there is none.
Tensor Reference(const Case& c);

// The answer, with what is unusual about the case noted in `evaluation`. If that holds an error,
// the result still has the right type and shape. Throws InvalidCase for a malformed call.
Tensor Evaluate(const Case& c, Evaluation& evaluation);

// One file each. The operands' count, types and ranks have been checked.
Tensor EvaluateReduce(const Case& c, Evaluation& evaluation);
Tensor EvaluateGather(const Case& c, Evaluation& evaluation);
Tensor EvaluateOffsets(const Case& c, Evaluation& evaluation);
Tensor EvaluateScatter(const Case& c, Evaluation& evaluation);
Tensor EvaluatePool(const Case& c, Evaluation& evaluation);
Tensor EvaluateLoss(const Case& c, Evaluation& evaluation);

}  // namespace tiebreak
