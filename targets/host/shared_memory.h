// Memory that several processes see.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>
#include <span>

#include "targets/host/descriptor.h"

namespace tiebreak {

// A value that forked processes see too.
template <class T>
std::shared_ptr<T> MakeShared() {
  static_assert(std::is_trivially_destructible_v<T>);
  void* const memory =
      mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return {new (memory) T(), [](T* value) { munmap(value, sizeof(T)); }};
}

// A file without a name that two processes map. It vanishes with the last of them.
class SharedFile {
 public:
  SharedFile();
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  int fd() const { return file_.fd(); }
  // The first `bytes` of the file, which grows if need be. Earlier addresses become invalid.
  std::byte* Map(size_t bytes);

 private:
  Descriptor file_;
  std::span<std::byte> mapped_;
};

}  // namespace tiebreak
