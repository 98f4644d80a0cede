// The sweep goes on where the plan ends. It draws calls at random, in tiers of size that each get a
// share of the time, so cheap ones come first and most often.
#pragma once

#include <array>
#include <cstdint>

#include "fuzz/plan/size_range.h"

namespace tiebreak {

// Of one operator. Plain data, so that a new process can go on where a crashed one stopped.
class Sweep {
 public:
  static constexpr size_t kTiers = 14;

  // Of a whole sweep's time: what the tiers take that a domain gets.
  static double ShareFor(const Domain& domain);

  // From the tier that is furthest behind, of those whose step is modelled to take no more than
  // `seconds`. Jobs and shards draw other steps by having other seeds.
  Recipe Next(Op op, const SizeRange& range, uint64_t seed, double seconds);
  // What the last step took.
  void Charge(double seconds) { seconds_[last_] += seconds; }

 private:
  std::array<int64_t, kTiers> steps_{};
  std::array<double, kTiers> seconds_{};
  size_t last_ = 0;
};

}  // namespace tiebreak
