// File descriptors, and system calls that fail.
#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace tiebreak {

// Gives what a system call returned, or throws its error.
inline int Checked(int result) {
  if (result == -1) throw std::system_error(errno, std::generic_category());
  return result;
}

// The two ends of a socket that keeps message boundaries.
inline std::array<int, 2> SocketPair() {
  std::array<int, 2> ends{};
  Checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()));
  return ends;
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
