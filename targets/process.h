// Child processes, and the little that is shared with them.
#pragma once

#include <sys/mman.h>
#include <sys/types.h>

#include <chrono>
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/outcome.h"

namespace tiebreak {

// On a clock that all processes share.
inline double Now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Owns a file descriptor.
class Descriptor {
 public:
  // Throws if `fd` is -1, the failure of the call that gave it.
  explicit Descriptor(int fd);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();
  int fd() const { return fd_; }

 private:
  int fd_;
};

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

// A forked process, joined to its parent by a socket that keeps message boundaries. It and all
// that it starts die with this object, and it dies with its parent. What it prints is captured.
class Child {
 public:
  // The child runs `body` on its end of the socket, then exits.
  explicit Child(const std::function<void(int socket)>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  int socket() const { return socket_->fd(); }
  // Whether a message, or the child's death, came within the time.
  bool Await(double seconds) const;
  // Takes what it has printed since the last call, or the end of that.
  std::string TakeOutput();
  // After the socket has closed: the crash or memory fault that ended it.
  Outcome Autopsy();

 private:
  int Reap();

  Descriptor log_;
  std::optional<Descriptor> socket_;
  pid_t pid_ = 0;
};

// Both give up quietly once the other end has gone.
void Send(int socket, std::string_view message);
std::optional<std::string> Receive(int socket);

// Shows what a target printed on standard error, up to a few lines for a whole run.
void Relay(std::string_view output);

}  // namespace tiebreak
