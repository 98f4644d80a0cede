// The sizes that the workloads of one operator can have within a scope.
#pragma once

#include <optional>

#include "fuzz/plan/conditions.h"

namespace tiebreak {

class SizeRange {
 public:
  // Learns from a few small draws which extents the domain has.
  SizeRange(const Scope& scope, Op op);

  const Usage& usage() const { return *usage_; }
  const Sizes& least() const { return least_; }
  const Sizes& most() const { return most_; }
  bool of_row_kernels() const { return of_row_kernels_; }
  bool Fits(const Sizes& sizes) const { return usage_->ElementsAt(sizes) <= max_elements_; }

  // The nearest sizes that the domain and the limit on elements allow.
  Sizes Fitted(Sizes sizes) const;
  // The same for a model, with the largest batch that takes no more than `seconds`. A batch is 3
  // past a power of two, so every tile leaves a remainder.
  Sizes WithBatch(const Sizes& model, double seconds, int64_t least_batch = 3) const;
  // With one extent a little past `threshold` and the others small, whether or not that fits.
  // Nothing, if the domain has no such extent.
  std::optional<Sizes> Past(Sizes::Extent extent, int64_t threshold) const;

  // That each extent is at least as in `sizes`, and that the length, and a round batch, are
  // multiples.
  Condition AtLeast(const Sizes& sizes) const;
  // That the extent is past 2^`power`, and for the length that the answer lies beyond it too.
  Condition Beyond(Sizes::Extent extent, int power, const Sizes& sizes) const;
  // The same for a length with no tail, since the answer at the end of a row otherwise never meets
  // the vector loop. Nothing, if `sizes` has no tail, or no such length near it is allowed.
  std::optional<Condition> BeyondInVectors(int power, Sizes sizes) const;

 private:
  Sizes Folded(Sizes sizes) const;
  bool maps() const { return usage_->counted == Counted::kChannels; }
  // The extent that becomes the last axis, if the others are 1.
  Sizes::Extent last() const { return maps() ? Sizes::kInner : Sizes::kLength; }

  const Usage* usage_;
  Numbers lengths_;
  Numbers rows_;
  Numbers counts_;
  double max_elements_;
  bool of_row_kernels_;
  bool unique_;            // No index may come twice.
  bool has_both_ = false;  // One call can have an outer and an inner extent.
  // Set if the limits are on the last axis and its rows, which are not the extents that Sizes has.
  std::optional<Extents> most_by_last_axis_;
  Sizes least_;
  Sizes most_;
};

}  // namespace tiebreak
