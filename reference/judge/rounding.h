// What a correct kernel's arithmetic is taken to lose. loss.cc gives the reasons.
#pragma once

#include <algorithm>
#include <cstdint>

#include "reference/rules.h"

namespace tiebreak {

// exp and log may each be 4 ulp off, and an ulp is at most two units of roundoff.
inline constexpr double kLibraryUnits = 8;
// Rescaling a partial sum takes an exp and a product.
inline constexpr double kRescaleUnits = kLibraryUnits + 1;
// The additions that one term of a sum goes through, if it is summed as a tree.
inline constexpr int kTreeDepth = 32;
// A kernel may pass values from one step to the next in the type of its result, this many times.
inline constexpr double kStores = 4;
// Beyond this distance from the largest logit, a probability is 0 in every type.
inline constexpr double kFarthest = 1000;

// How a kernel is taken to compute.
enum class Arithmetic : uint8_t { kWidened, kStorage, kStorageTree };

inline Arithmetic ArithmeticOf(const Rules& rules) {
  return rules.Allow(Rule::kLossPrecision, Choice::kStorage) ? Arithmetic::kStorage
                                                             : Arithmetic::kWidened;
}

// The relative error of summing n exponentials in any order, in units of the roundoff. Each term
// but the largest pays for one addition and one rescaling, and a small term can spoil neither much.
template <class Real>
class SummingUnits {
 public:
  SummingUnits(int64_t n, Real roundoff)
      : n_(static_cast<Real>(n)), reach_(1 / roundoff + 2 * n_) {}

  // What one term costs, given its share of the sum or any greater number.
  Real CostOf(Real share) const {
    return std::min<Real>(reach_ * share, 1) + kRescaleUnits * std::min<Real>(n_ * share, 1);
  }
  void Add(Real cost) { cost_ += cost; }
  // Whether no further term can change the total.
  bool full() const { return n_ - 1 <= kTreeDepth || cost_ >= n_ - 1; }
  Real total() const { return full() ? n_ - 1 : cost_; }

 private:
  Real n_;
  Real reach_;
  Real cost_ = -(1 + kRescaleUnits);
};

}  // namespace tiebreak
