// Child processes, and messages to and from them.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/outcome.h"
#include "targets/host/descriptor.h"

namespace tiebreak {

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
  Outcome ExitOutcome();

 private:
  int Reap();

  Descriptor log_;
  std::optional<Descriptor> socket_;
  pid_t pid_ = 0;
};

// Both give up quietly once the other end has gone.
void Send(int socket, std::string_view message);
std::optional<std::string> Receive(int socket);

}  // namespace tiebreak
