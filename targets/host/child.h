// Child processes, and messages to and from them.
#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/outcome.h"
#include "targets/host/descriptor.h"

namespace tiebreak {

// A process that leads a group of its own, whoever started it.
class Process {
 public:
  Process() = default;
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  virtual ~Process() = default;

  // 0 for one that cannot be killed, and so must be waited for.
  virtual pid_t pid() const = 0;
  virtual bool Ended() = 0;
  // Kills its group, and gives its wait status. Call it once.
  virtual int Kill() = 0;
};

// A process joined to this one by a socket that keeps message boundaries. It and all that it starts
// die with this object, and with this process. What it prints is captured.
class Child {
 public:
  // Gets the child's end of the socket, and the file for what it prints.
  using Starter = std::function<std::unique_ptr<Process>(int socket, int log)>;

  explicit Child(const Starter& start);
  // Forks. The child runs `body` on its end of the socket, then exits.
  explicit Child(const std::function<void(int socket)>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  int socket() const { return socket_->fd(); }
  pid_t pid() const { return process_->pid(); }
  // Whether a message, or the child's death, came within the time.
  bool Await(double seconds) const;
  // Takes what it has printed since the last call, or the end of that.
  std::string TakeOutput();
  // After the socket has closed: the crash or memory fault that ended it.
  Outcome ExitOutcome();

 private:
  Descriptor log_;
  std::optional<Descriptor> socket_;
  std::unique_ptr<Process> process_;
};

// Both give up quietly once the other end has gone.
void Send(int socket, std::string_view message);
std::optional<std::string> Receive(int socket);

}  // namespace tiebreak
