// Tensors in the file that a target's process shares.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/case.h"
#include "targets/host/shared_memory.h"

namespace tiebreak {

// Gives `tensor` pages of its own from `free` on, and returns the offset of its lowest address.
size_t Reserve(const Tensor& tensor, size_t& free);

// What a stray read beside an operand finds: a value that would win.
Scalar PoisonFor(const Case& c, DType dtype);

// The operands of one call. They are valid until the file is mapped again.
class StagedOperands {
 public:
  // With `poisoned`, poison fills the gaps between elements, the rest of the first page, and a
  // margin on either side. python/tiebreak/_arrays.py knows the margin too.
  StagedOperands(const Case& c, SharedFile& file, bool poisoned);

  const Tensors& tensors() const { return staged_; }
  const std::byte* base() const { return base_; }
  // The first offset that results may use.
  size_t free() const { return free_; }
  // What has been written that should not have been, or null.
  const char* Damage() const;

 private:
  struct Margin {
    std::span<std::byte> bytes;
    Tensor poison;
  };

  Tensors originals_;
  Tensors staged_;
  std::vector<Margin> margins_;
  std::byte* base_ = nullptr;
  size_t free_ = 0;
};

}  // namespace tiebreak
