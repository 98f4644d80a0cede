// File descriptors, and system calls that fail.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace tiebreak {

// Gives what a system call returned, or throws its error.
inline int Checked(int result) {
  if (result == -1) throw std::system_error(errno, std::generic_category());
  return result;
}

// Owns a file descriptor.
class Descriptor {
 public:
  // Throws if `fd` is -1, the failure of the call that gave it.
  explicit Descriptor(int fd) : fd_(Checked(fd)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(fd_); }
  int fd() const { return fd_; }

 private:
  int fd_;
};

}  // namespace tiebreak
