// The formulas of the losses, in a type `Real` that is wider than the tensor's: long double for
// f64, and otherwise double, which has 29 bits to spare and is far quicker.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/case.h"

namespace tiebreak {

static_assert(std::numeric_limits<long double>::digits >= 64,
              "the loss reference must be more precise than f64");

// Each cut-off lies far below the least denormal, and the library is slow to underflow.
inline long double Exp(long double z) { return z < -1000 ? 0 : std::exp(z); }
inline double Exp(double z) { return z < -700 ? 0 : z == 0 ? 1 : std::exp(z); }

// That of one row of logits, which must not be empty.
template <class Real>
class Softmax {
 public:
  explicit Softmax(const Tensor& logits) {
    double largest = -HUGE_VAL;
    logits.ForEach(logits.dtype(),
                   [&](int64_t, Scalar logit) { largest = std::max(largest, logit.ToDouble()); });
    largest_ = largest;
    Real sum = 0;
    logits.ForEach(logits.dtype(), [&](int64_t, Scalar logit) { sum += Exp(Shifted(logit)); });
    sum_ = sum;
  }

  // Whether the formula meets NaN, or infinity minus infinity. The rest then means nothing.
  bool degenerate() const { return std::isnan(sum_); }
  Real Shifted(Scalar logit) const { return logit.ToDouble() - largest_; }
  Real LogSum() const { return std::log(sum_); }
  Real Probability(Scalar logit) const { return Exp(Shifted(logit)) / sum_; }
  // The subtraction cancels, so it takes all the digits there are.
  Real GradientAtTarget(Scalar logit) const {
    return static_cast<Real>(static_cast<long double>(Exp(Shifted(logit))) / sum_ - 1);
  }

 private:
  Real largest_;
  Real sum_ = 0;
};

// One element of sigmoid_cross_entropy.
template <class Real>
struct Softplus {
  Softplus(const Case& c, int64_t position) {
    const Real x = c.x().Flat(position).ToDouble();
    tail = std::log1p(Exp(-std::abs(x)));
    value = std::max<Real>(c.inputs[1].Flat(position).IsZero() ? x : -x, 0) + tail;
  }

  Real tail;
  Real value;
};

}  // namespace tiebreak
