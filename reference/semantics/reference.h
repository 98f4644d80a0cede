// The scalar reference: the specification of every operator. docs/operators.md says it in words.
#pragma once

#include "core/case.h"
#include "reference/semantics/evaluation.h"

namespace tiebreak {

// The results under `strict`. Throws InvalidCase, naming the cause, if there are none.
Tensors ReferenceResults(const Case& c);
// The first of them, which for most operators is the only one.
inline Tensor Reference(const Case& c) { return ReferenceResults(c).front(); }

// The results, with what is unusual about the case noted in `evaluation`. If that holds an error,
// they still have the right types and shapes. Throws InvalidCase for a malformed call.
Tensors Evaluate(const Case& c, Evaluation& evaluation);

}  // namespace tiebreak
