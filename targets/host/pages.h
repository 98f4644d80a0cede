// The memory in which the stager lays out its buffers.
#pragma once

#include <unistd.h>

#include <cstddef>
#include <span>

namespace tiebreak {

inline size_t PageBytes() {
  static const auto kBytes = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return kBytes;
}

// Numbered slots, each of which holds one buffer at a time.
class Pages {
 public:
  Pages() = default;
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  virtual ~Pages() = default;

  // `bytes` of whole pages, valid until the slot is taken again. Where the kernel may have no guard
  // pages, the span has a spare page at either end too.
  virtual std::span<std::byte> Take(size_t slot, size_t bytes) = 0;
};

}  // namespace tiebreak
