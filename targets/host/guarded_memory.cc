#include "targets/host/guarded_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <new>
#include <string_view>
#include <vector>

// Weak, because ASan may come from this build, from a preload on a plug-in's behalf, or not at all.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::weak]] void __asan_poison_memory_region(const volatile void*, size_t);
extern "C" [[gnu::weak]] void __asan_unpoison_memory_region(const volatile void*, size_t);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace tiebreak {
namespace {

constexpr size_t kGuardBytes = size_t{1} << 20;  // A multiple of every page size.
constexpr size_t kMarginBytes = 256;
constexpr size_t kGranule = size_t{1} << 16;

std::span<const std::byte> Canary() {
  static const std::vector<std::byte> kCanary(kMarginBytes, std::byte{0x7b});
  return kCanary;
}

std::vector<const GuardedMemory*>& Live() {
  static std::vector<const GuardedMemory*> live;
  return live;
}

void SetPoisoned(std::span<std::byte> bytes, bool poisoned) {
  const auto mark = poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region;
  if (mark != nullptr) mark(bytes.data(), bytes.size());
}

struct sigaction previous_handler;

void OnFault(int signal, siginfo_t* info, void* /*context*/) {
  if (std::ranges::any_of(Live(), [&](const auto* m) { return m->Guards(info->si_addr); })) {
    constexpr std::string_view kMessage = "an access outside the operands hit a guard page\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
    _exit(kGuardHitStatus);
  }
  sigaction(signal, &previous_handler, nullptr);  // The access repeats, and faults again.
  if (info->si_code <= 0) raise(signal);          // It was sent, so nothing repeats it.
}

}  // namespace

GuardedMemory::GuardedMemory() { Live().push_back(this); }

GuardedMemory::~GuardedMemory() {
  Release();
  std::erase(Live(), this);
}

void GuardedMemory::Release() {
  if (usable_.empty()) return;
  SetPoisoned(before_, false);
  SetPoisoned(after_, false);
  munmap(usable_.data() - kGuardBytes, usable_.size() + 2 * kGuardBytes);
  usable_ = before_ = after_ = {};
}

std::span<std::byte> GuardedMemory::Place(size_t bytes, DType dtype, Placement placement) {
  const auto lead = static_cast<size_t>(placement.misalign) * SizeOf(dtype);
  if (lead + bytes + kMarginBytes > usable_.size()) {
    Release();
    const size_t size = ((lead + bytes + bytes / 8 + kMarginBytes) / kGranule + 1) * kGranule;
    void* const mapped = mmap(nullptr, size + 2 * kGuardBytes, PROT_NONE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc();
    usable_ = {static_cast<std::byte*>(mapped) + kGuardBytes, size};
    if (mprotect(usable_.data(), size, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  }
  SetPoisoned(before_, false);
  SetPoisoned(after_, false);
  const size_t start = placement.at_page_end ? usable_.size() - bytes : lead;
  before_ = usable_.first(start).last(std::min(start, kMarginBytes));
  after_ = usable_.subspan(start + bytes);
  after_ = after_.first(std::min(after_.size(), kMarginBytes));
  for (const std::span<std::byte> margin : {before_, after_}) {
    std::ranges::copy(Canary().first(margin.size()), margin.begin());
    SetPoisoned(margin, true);
  }
  return usable_.subspan(start, bytes);
}

bool GuardedMemory::MarginsIntact() const {
  return std::ranges::all_of(std::array{before_, after_}, [](std::span<std::byte> margin) {
    SetPoisoned(margin, false);
    return margin.empty() || std::memcmp(margin.data(), Canary().data(), margin.size()) == 0;
  });
}

bool GuardedMemory::Guards(const void* address) const {
  const uintptr_t distance =
      reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(usable_.data());
  return !usable_.empty() && distance + kGuardBytes < usable_.size() + 2 * kGuardBytes;
}

void ReportGuardHits() {
  struct sigaction handler{};
  handler.sa_sigaction = OnFault;
  handler.sa_flags = SA_SIGINFO;
  struct sigaction replaced{};
  sigaction(SIGSEGV, &handler, &replaced);
  if (replaced.sa_sigaction != OnFault) previous_handler = replaced;
}

}  // namespace tiebreak
