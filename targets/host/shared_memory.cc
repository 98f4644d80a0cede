#include "targets/host/shared_memory.h"

#include <sys/stat.h>

#include "targets/host/system.h"
namespace tiebreak {

SharedFile::SharedFile() : file_(NamelessFile("tiebreak-tensors")) {}
SharedFile::~SharedFile() { munmap(mapped_.data(), mapped_.size()); }

std::byte* SharedFile::Map(size_t bytes) {
  if (bytes < mapped_.size()) return mapped_.data();
  struct stat status{};
  Checked(fstat(fd(), &status));
  auto size = static_cast<size_t>(status.st_size);
  if (size <= bytes) {
    size = 2 * bytes + (size_t{1} << 20);  // Pages cost nothing until they are touched.
    Checked(ftruncate(fd(), static_cast<off_t>(size)));
  }
  void* const memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd(), 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  munmap(mapped_.data(), mapped_.size());
  mapped_ = {static_cast<std::byte*>(memory), size};
  return mapped_.data();
}

}  // namespace tiebreak
