#include "targets/host/shared_pages.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <new>

#include "targets/host/system.h"
namespace tiebreak {

SharedPages::SharedPages() : file_(NamelessFile("tiebreak-buffers")) {}

SharedPages::~SharedPages() {
  for (const Slot& slot : slots_) munmap(slot.mapped.data(), slot.mapped.size());
}

std::span<std::byte> SharedPages::Take(size_t slot, size_t bytes) {
  slots_.resize(std::max(slots_.size(), slot + 1));
  Slot& own = slots_[slot];
  const size_t needed = bytes + 2 * PageBytes();
  if (needed > own.mapped.size()) {
    // The slot moves to the end of the file. Pages cost nothing until they are touched.
    const size_t room = 4 * std::bit_ceil(needed);
    Checked(ftruncate(fd(), static_cast<off_t>(size_ + room)));
    void* const memory =
        mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_SHARED, fd(), static_cast<off_t>(size_));
    if (memory == MAP_FAILED) throw std::bad_alloc();
    munmap(own.mapped.data(), own.mapped.size());
    DiscardRange(fd(), own.start, own.mapped.size());
    own = {{static_cast<std::byte*>(memory), room}, size_};
    size_ += room;
  }
  own.taken = bytes;
  return own.mapped.first(needed);
}

SharedPages::Location SharedPages::Locate(const std::byte* address) const {
  const auto distance = [&](const Slot& slot) {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(slot.mapped.data());
  };
  const Slot& slot = *std::ranges::find_if(
      slots_, [&](const Slot& each) { return distance(each) < each.mapped.size(); });
  return {slot.start + PageBytes(), slot.taken, distance(slot) - PageBytes()};
}

}  // namespace tiebreak
