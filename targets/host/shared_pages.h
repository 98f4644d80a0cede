// Pages in a file, for a kernel in another process. python/tiebreak/_pages.py maps them there,
// between guard pages.
#pragma once

#include <vector>

#include "targets/host/descriptor.h"
#include "targets/host/pages.h"

namespace tiebreak {

class SharedPages : public Pages {
 public:
  // Where an address lies. The spare pages are on either side of `bytes` from `first`.
  struct Location {
    size_t first = 0;  // In the file.
    size_t bytes = 0;
    size_t offset = 0;  // From `first`.
  };

  SharedPages();
  ~SharedPages() override;

  int fd() const { return file_.fd(); }
  std::span<std::byte> Take(size_t slot, size_t bytes) override;
  // `address` must be in pages that are taken.
  Location Locate(const std::byte* address) const;

 private:
  struct Slot {
    std::span<std::byte> mapped;
    size_t start = 0;  // In the file.
    size_t taken = 0;
  };

  Descriptor file_;
  size_t size_ = 0;
  std::vector<Slot> slots_;
};

}  // namespace tiebreak
