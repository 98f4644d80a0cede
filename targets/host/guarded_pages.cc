#include "targets/host/guarded_pages.h"

#include <sys/mman.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <deque>
#include <new>
#include <string_view>

#include "core/outcome.h"
#include "targets/host/system.h"

namespace tiebreak {
namespace {

constexpr size_t kGuardBytes = size_t{1} << 20;  // A multiple of every page size.

// A range of addresses, of which only the pages in use can be touched.
class Slot {
 public:
  Slot() = default;
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;
  ~Slot() { munmap(reserved_.data(), reserved_.size()); }

  std::span<std::byte> Open(size_t bytes) {
    if (bytes + 2 * kGuardBytes > reserved_.size()) Reserve(bytes);
    std::byte* const first = reserved_.data() + kGuardBytes;
    const auto [least, most] = std::minmax(open_, bytes);
    const int access = bytes > open_ ? PROT_READ | PROT_WRITE : PROT_NONE;
    if (least != most && mprotect(first + least, most - least, access) != 0) throw std::bad_alloc();
    open_ = bytes;
    return {first, bytes};
  }

  bool Holds(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(reserved_.data()) <
           reserved_.size();
  }

 private:
  void Reserve(size_t bytes) {
    const size_t size = ((bytes + bytes / 8) / kGuardBytes + 3) * kGuardBytes;
    void* const mapped = ReserveAddresses(size);
    if (mapped == nullptr) throw std::bad_alloc();
    munmap(reserved_.data(), reserved_.size());
    reserved_ = {static_cast<std::byte*>(mapped), size};
    open_ = 0;
  }

  std::span<std::byte> reserved_;
  size_t open_ = 0;
};

class Slots : public Pages {
 public:
  std::span<std::byte> Take(size_t slot, size_t bytes) override {
    while (slots_.size() <= slot) slots_.emplace_back();
    return slots_[slot].Open(bytes);
  }

  bool Hold(const void* address) const {
    return std::ranges::any_of(slots_, [&](const Slot& slot) { return slot.Holds(address); });
  }

 private:
  std::deque<Slot> slots_;
};

Slots& TheSlots() {
  static Slots slots;
  return slots;
}

struct sigaction previous_handler;

void OnFault(int signal, siginfo_t* info, void* /*context*/) {
  if (TheSlots().Hold(info->si_addr)) {
    for (const std::string_view text : {kGuardHit, "\n"}) {
      [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
    }
    _exit(kGuardHitStatus);
  }
  sigaction(signal, &previous_handler, nullptr);  // The access repeats, and faults again.
  if (info->si_code <= 0) raise(signal);          // It was sent, so nothing repeats it.
}

}  // namespace

Pages& GuardedPages() { return TheSlots(); }

void ReportGuardHits() {
  TheSlots();  // A handler must not be the first to ask.
  struct sigaction handler{};
  handler.sa_sigaction = OnFault;
  handler.sa_flags = SA_SIGINFO;
  struct sigaction replaced{};
  sigaction(SIGSEGV, &handler, &replaced);
  if (replaced.sa_sigaction != OnFault) previous_handler = replaced;
}

}  // namespace tiebreak
