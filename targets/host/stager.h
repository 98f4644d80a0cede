// Lays out the buffers of a call, for a kernel in any language, and sees what the call did to them.
//
// Each buffer has pages of its own. A value that would win fills the rest of those pages and the
// gaps between an operand's elements, so a stray read changes the answer and a stray write shows.
// Results and scratch start as poison, which shows an element that was never written.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/case.h"
#include "core/outcome.h"
#include "targets/domain/domain.h"
#include "targets/host/pages.h"

namespace tiebreak {

// What a stray read beside an operand finds.
Scalar WinningValue(const Case& c, DType dtype);

// The whole pages that a buffer takes, and where in them its lowest address lies.
struct PageLayout {
  size_t bytes = 0;
  size_t start = 0;
};
// As near to `placement` as the contract allows.
PageLayout LayOutOnPages(size_t bytes, DType dtype, Placement placement, MemoryContract memory);

class Stager {
 public:
  // Its results need only be valid until it is called again.
  using Call = std::function<Outcome(const Case& staged)>;

  // `pages` must outlive the stager.
  explicit Stager(Pages& pages) : pages_(pages) {}
  Stager(const Stager&) = delete;
  Stager& operator=(const Stager&) = delete;
  ~Stager();

  // A changed operand, a write beside a buffer and an unwritten result are memory faults. With
  // `in_place`, the elements of the first operand may change. `call` may be made twice.
  Outcome Run(const Case& c, MemoryContract memory, bool in_place, const Call& call);

  // The rest are for `call`. This gives a row-major tensor, placed as the first operand is.
  Tensor Allocate(DType dtype, const Dims& shape);
  // A buffer that stays valid and watched, through later calls too, until its `number` is used
  // again. It ends as near the end of a page as `alignment` and the contract allow.
  std::byte* AllocateLasting(size_t number, DType dtype, int64_t count, size_t alignment);

 private:
  // The bytes on either side of a buffer.
  struct Margins {
    std::array<std::span<std::byte>, 2> sides;
    Scalar value;
    size_t readable = 0;  // At the start of the second.

    // Tells ASan, if it is there.
    void Forbid(bool forbidden) const;
  };

  Outcome Attempt(bool in_place, const Call& call);
  std::byte* Place(size_t slot, size_t bytes, PageLayout layout, Scalar margin);
  Tensor Poisoned(size_t slot, DType dtype, const Dims& shape, PageLayout layout);
  const char* Damage(bool in_place);
  bool HoldsPoison(const Tensor& result) const;
  bool FollowsPoison(const Tensor& first, const Tensor& second) const;

  Pages& pages_;
  std::vector<Margins> margins_;  // By slot.
  Case original_;                 // With the winning value in its gaps.
  Case staged_;
  MemoryContract memory_;
  bool second_attempt_ = false;
  size_t allocated_ = 0;
  DTypes poisoned_;  // The types of what the call has allocated.
};

}  // namespace tiebreak
