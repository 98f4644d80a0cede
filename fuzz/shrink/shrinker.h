// Makes a failing case as small and as plain as it can be while it still fails for its own reason.
//
// A step may lose traits but not gain them, and the predicate holds the way of failing fixed. That
// is what keeps a case from sliding to another fault.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_set>

#include "core/case.h"
#include "fuzz/shrink/family_shrinker.h"
#include "reference/judge/traits.h"
#include "targets/domain/domain.h"

namespace tiebreak {

// The traits of a case, if it has none but those `allowed` and fails in the way that is being
// shrunk. The case then becomes the best one.
using Predicate = std::function<std::optional<Traits>(const Case&, Traits allowed)>;

class Shrinker {
 public:
  // `failing` has `traits`. Once `exhausted` says so, no more steps are tried. Cuts go
  // from one size that `domain` allows to the next, but it is for `fails` to enforce them.
  Shrinker(Case failing, Traits traits, const FamilyShrinker& family, Predicate fails,
           std::function<bool()> exhausted, Domain domain = {})
      : best_(std::move(failing)),
        traits_(traits),
        family_(family),
        fails_(std::move(fails)),
        exhausted_(std::move(exhausted)),
        domain_(std::move(domain)) {}

  // Whether it went on until no step was left.
  bool Run();
  const Case& best() const { return best_; }
  const FamilyShrinker& family() const { return family_; }
  const Domain& domain() const { return domain_; }
  Traits traits() const { return traits_; }

  // For the passes: keeps a simpler `candidate` if it fails.
  bool Try(const Case& candidate, Traits may_gain = {});
  template <class Edit>
  bool TryEdit(const Edit& edit, Traits may_gain = {}) {
    Case candidate = best_;
    edit(candidate);
    return Try(candidate, may_gain);
  }
  bool stopped() { return stopped_ = stopped_ || exhausted_(); }
  bool malformed() const { return traits_.Has(Trait::kMalformed); }
  // Whether each try takes long enough that only the likeliest steps are worth one.
  bool large() const { return best_.ElementTotal() > 200'000; }

 private:
  Case best_;
  Traits traits_;
  const FamilyShrinker& family_;
  Predicate fails_;
  std::function<bool()> exhausted_;
  Domain domain_;
  std::unordered_set<uint64_t> visited_;  // Digests of every case that has been the best.
  int64_t steps_ = 0;
  bool stopped_ = false;
};

// The passes, one file each.
void ShrinkAttrs(Shrinker& shrinker);
void ShrinkLayouts(Shrinker& shrinker);
void ShrinkExtents(Shrinker& shrinker);
void ShrinkTypes(Shrinker& shrinker);
void ShrinkValues(Shrinker& shrinker);
void ShrinkIndices(Shrinker& shrinker);

// The case with its data in `dtype`, in each way that might keep a fault. There may be none.
std::vector<Case> InOtherType(const Case& c, DType dtype);

// With each negative index as the one from the start that names the same element.
Case WithIndicesWrapped(Case c, const FamilyShrinker& family);

// For a family's ShrinkExtents: a call that is IndexedAlongAxis as one row, with each index
// pointing where it did.
void FlattenAlongAxis(Shrinker& shrinker);

}  // namespace tiebreak
