// Memory between unreadable pages, so that a stray access faults even without a sanitizer.
#pragma once

#include <cstddef>
#include <span>

#include "core/tensor.h"

namespace tiebreak {

// The exit status of a process that touched a guard page, after ReportGuardHits.
inline constexpr int kGuardHitStatus = 86;

// One buffer at a time, reusing its pages.
class GuardedMemory {
 public:
  GuardedMemory();
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;
  ~GuardedMemory();

  // Room for `bytes` of `dtype`, valid until the next call. Under ASan its margins are poisoned.
  std::span<std::byte> Place(size_t bytes, DType dtype, Placement placement);
  // Whether nothing has written to the bytes just before and after the buffer.
  bool MarginsIntact() const;
  bool Guards(const void* address) const;

 private:
  void Release();

  std::span<std::byte> usable_;
  std::span<std::byte> before_;
  std::span<std::byte> after_;
};

// From now on, touching a guard page prints a line and exits with kGuardHitStatus.
void ReportGuardHits();

}  // namespace tiebreak
