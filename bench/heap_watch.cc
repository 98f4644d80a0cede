#include "bench/heap_watch.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace {

thread_local size_t largest = 0;

void* Noted(void* block, size_t size) {
  if (block == nullptr) throw std::bad_alloc();
  largest = std::max(largest, size);
  // NumPy asks for huge pages from this size on, and the peers' data lies in its arrays.
  if (size >= size_t{4} << 20) {
    madvise(static_cast<char*>(block) - reinterpret_cast<uintptr_t>(block) % 4096, size,
            MADV_HUGEPAGE);
  }
  return block;
}

}  // namespace

int64_t tiebreak::LargestAllocation(const std::function<void()>& call) {
  largest = 0;
  call();
  return static_cast<int64_t>(largest);
}

// The library's own operator delete calls free.
// NOLINTBEGIN(misc-new-delete-overloads, readability-inconsistent-declaration-parameter-name)
void* operator new(size_t size) { return Noted(std::malloc(size), size); }
void* operator new(size_t size, std::align_val_t alignment) {
  const auto step = static_cast<size_t>(alignment);
  return Noted(std::aligned_alloc(step, (size + step - 1) / step * step), size);
}
// NOLINTEND(misc-new-delete-overloads, readability-inconsistent-declaration-parameter-name)
