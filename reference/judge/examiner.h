// The sets of legal results, one element at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/case.h"
#include "reference/semantics/evaluation.h"
#include "reference/semantics/loss.h"
#include "reference/semantics/order.h"
#include "reference/semantics/scatter.h"

namespace tiebreak {

// A law that holds under every profile, and how an answer broke it.
struct Breach {
  std::string law;
  std::string detail;
};

// Looks at one result, which has the right type and shape. Positions are row-major.
class Examiner {
 public:
  virtual ~Examiner() = default;
  virtual bool Legal(int64_t position, const Rules& rules) const = 0;
  // For an element that no rules make legal.
  virtual Breach Explain(int64_t position) const = 0;
};

// The arguments must outlive the examiner.
std::unique_ptr<Examiner> ExamineReduce(const Case& c, const Tensor& result);
std::unique_ptr<Examiner> ExamineArgmaxPool(const Case& c, const Tensor& result);
std::unique_ptr<Examiner> ExamineScatter(Scatter scatter, const Tensor& result);
std::unique_ptr<Examiner> ExamineLoss(const Case& c, Reading reading, const Tensor& result);

// How far one element of a loss may be from its exact value.
long double LossTolerance(const Case& c, int64_t position, const Approximation& exact,
                          const Rules& rules);

// Whether `copy` may stand for `original`.
inline bool LegalCopy(Scalar copy, Scalar original, const Rules& rules) {
  if (original.IsNaN() && rules.Allow(Rule::kNaNBits, Choice::kAny)) return copy.IsNaN();
  return copy == original ||
         (rules.Allow(Rule::kDenormals, Choice::kFlushed) && copy == Flushed(original));
}

// Whether `answer` may be the maximum or minimum of `values`, which must not be empty.
bool LegalExtremum(Scalar answer, const Tensor& values, Direction direction, const Rules& rules);
Breach ExplainExtremum(Scalar answer, const Tensor& values, Direction direction);

// Whether adding or multiplying the floats `terms` in some order may give `answer`.
bool WithinReordering(Scalar answer, const Tensor& terms, Reduction reduction, bool may_flush);

}  // namespace tiebreak
