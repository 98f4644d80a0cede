// What a correct kernel may give for cross_entropy and its gradient. The .cc file derives
// the bounds.
#pragma once

#include <functional>
#include <span>

#include "reference/judge/estimate.h"
#include "reference/judge/float_format.h"
#include "reference/judge/rounding.h"
#include "reference/semantics/entropy.h"

namespace tiebreak {

class EntropyBounds {
 public:
  // Gets the gradients of the classes from `first` on, and how far each may be off.
  using Visit = std::function<void(int64_t first, std::span<const double> values,
                                   std::span<const double> tolerances)>;

  // The call must be well formed, and outlive the bounds.
  EntropyBounds(const Case& c, Arithmetic arithmetic);

  Estimate Loss(int64_t i) const;  // Of row i.
  // Their sum or their mean.
  Estimate ReducedLoss() const;
  // What every gradient of row i may be, if that is all that is known. Otherwise calls `visit`.
  std::optional<Estimate> Gradients(int64_t i, const Visit& visit) const;

 private:
  struct Summary {
    RowSums sums;
    double magnitudes = 0;  // Of the logits; only with smoothing.
    double summing = 0;     // The relative error of the sum of the terms, from the additions ...
    double shifting = 0;    // ... and the absolute error of logit - logsumexp, from all else.
  };

  Summary Summarise(const CappedRow& row) const;
  bool SumOverflows(const Summary& summary) const {
    return 2 * summary.sums.terms > working_.greatest;
  }
  // The additions that one term of a sum over the classes may go through.
  double DepthOfSum() const {
    return std::min(classes_, arithmetic_ == Arithmetic::kStorageTree ? kTreeDepth : HUGE_VAL);
  }
  std::optional<Estimate> Degenerate(const CappedRow& row, const Summary& summary) const;

  const Case& call_;
  const EntropyAttrs& attrs_;
  Arithmetic arithmetic_;
  RowCursor rows_;
  double classes_;
  double divisor_;
  Smoothing smoothing_;
  FloatFormat<double> result_;
  FloatFormat<double> working_;
  double unit_;  // Twice the roundoff, which covers the second-order terms and our own error.
};

}  // namespace tiebreak
