// Measures work in seconds, to share it out. A run bounded by case count models the seconds rather
// than reading a clock, so that it makes the same choices every time.
#pragma once

#include <cstdint>

#include "reference/judge/judge.h"
#include "targets/host/clock.h"
#include "targets/target.h"

namespace tiebreak {

class Meter {
 public:
  Meter() = default;
  explicit Meter(bool modelled) : modelled_(modelled), start_(modelled ? 0 : Now()) {}

  double Spent() const { return modelled_ ? charged_ : Now() - start_; }

  static double CostOf(int64_t elements) { return 5e-5 + 5e-9 * static_cast<double>(elements); }
  void Charge(int64_t elements) { charged_ += CostOf(elements); }
  void ChargeSeconds(double seconds) { charged_ += seconds; }
  void ChargeRestart() { charged_ += 0.02; }

 private:
  bool modelled_ = true;
  double start_ = 0;
  double charged_ = 0;
};

// To make a call and to judge its answer.
double ModelledSeconds(const Case& c, const Judge& judge, const Abilities& abilities);

}  // namespace tiebreak
