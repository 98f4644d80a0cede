// The sweep dictates the lengths that search reaches slowly or never, and crosses them with every
// operator and type. The rest of each recipe comes from the seed.
//
// Lengths fall into tiers that each get a share of the time, so cheap cases come first and most
// often.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "fuzz/campaign/plan.h"

namespace tiebreak {

// However high the limit on elements is set. It is 2 GiB in the widest types.
inline constexpr int64_t kLongestWithoutHuge = int64_t{1} << 28;

class Sweep {
 public:
  static constexpr size_t kMaxTiers = 18;

  // Plain data, so that a new process can go on where a crashed one stopped.
  struct Progress {
    std::array<int64_t, kMaxTiers> steps{};
    std::array<double, kMaxTiers> seconds{};
  };

  // The jobs of a run split its shard between them.
  Sweep(const Scope& scope, const Plan& plan, int job, Progress& progress);

  // Nothing, if no step is likely to fit in `seconds_left`.
  std::optional<Recipe> Next(double seconds_left);
  // What the last step took.
  void Charge(double seconds) { progress_.seconds[last_tier_] += seconds; }

 private:
  struct Tier {
    std::vector<int64_t> lengths;
    double share = 1;       // Of the time, against other tiers.
    bool patterns = false;  // It goes through row_patterns.h once, rather than drawing cases.
    bool in_bytes = false;  // The lengths count bytes.
    Ops ops;
  };

  void Add(Tier tier);
  bool Finished(size_t tier) const;
  double MeanSeconds(size_t tier) const;
  Recipe Step(size_t tier_number, int64_t step) const;

  const Scope& scope_;
  uint64_t seed_;
  int64_t part_;
  int64_t parts_;
  Progress& progress_;
  std::vector<Tier> tiers_;
  size_t last_tier_ = 0;
};

}  // namespace tiebreak
