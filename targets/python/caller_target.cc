#include "targets/python/caller_target.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <cstring>
#include <optional>
#include <utility>

#include "targets/host/child.h"
#include "targets/host/clock.h"
#include "targets/host/remote_target.h"
#include "targets/python/abilities.h"
#include "targets/python/interpreter.h"

namespace tiebreak {
namespace {

// Native code takes no notice of a request to stop, and may only be slow. Ending the caller is a
// last resort, so the call gets this much longer.
double Grace(double seconds) { return 10 + 2 * seconds; }

void SendWithDescriptors(int socket, std::string text, std::array<int, 2> descriptors) {
  iovec data{text.data(), text.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof descriptors)> control{};
  const msghdr message{.msg_iov = &data,
                       .msg_iovlen = 1,
                       .msg_control = control.data(),
                       .msg_controllen = control.size()};
  cmsghdr* const header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(sizeof descriptors);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), descriptors.data(), sizeof descriptors);
  sendmsg(socket, &message, MSG_NOSIGNAL);  // If it fails, the new socket closes.
}

class CallerTarget : public RemoteTarget {
 public:
  CallerTarget(std::string label, Caller caller)
      : RemoteTarget(std::move(label)), caller_(std::move(caller)) {
    Connect();
    const Json hello = Json::parse(ReceiveOrLeave());
    Abilities declared = Within(name(), [&] {
      if (hello.contains("error")) Throw<InputError>(AsText(hello["error"]));
      return ReadAbilities(hello);
    });
    declared.in_caller = true;
    set_abilities(declared);
  }

 private:
  void Connect() {
    std::array<int, 2> ends{};
    Checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()));
    socket_.emplace(ends[0]);
    const Descriptor theirs(ends[1]);
    tensors().Map(0);  // Python cannot map an empty file.
    SendWithDescriptors(caller_.socket, CompactJson(Tables()), {theirs.fd(), tensors().fd()});
  }

  [[noreturn]] void EndCommand() const {
    kill(caller_.command, SIGKILL);
    _exit(2);
  }

  std::string ReceiveOrLeave() const {
    if (std::optional<std::string> message = Receive(socket_->fd())) return *message;
    // The call of another process is to blame, if any. That one ends the command once it has told.
    sleep(5);
    EndCommand();
  }

  Reply Await(double seconds) const {
    return AwaitReply(socket_->fd(), seconds, [&](double most) {
      pollfd waiting{socket_->fd(), POLLIN, 0};
      for (const double deadline = Now() + most; Now() < deadline;) {
        if (poll(&waiting, 1, 1 + static_cast<int>(1000 * std::clamp(deadline - Now(), 0.0, 1.0))) >
            0)
          return true;
      }
      return false;
    });
  }

  Reply Exchange(const Case& c, const std::string& request, double seconds) override {
    Send(socket_->fd(), request);
    ReceiveOrLeave();
    Reply reply = Await(seconds);
    if (reply.text) return reply;
    if (reply.end.status == Status::kTimedOut) {
      Send(socket_->fd(), "stop");
      kill(caller_.pid, SIGURG);
      const Reply late = Await(Grace(seconds));
      if (late.text) return reply;
      reply.end.status = late.end.status;
    }
    caller_.lost(c, reply.end);
    if (reply.end.status == Status::kTimedOut) kill(caller_.pid, SIGABRT);
    EndCommand();
  }

  Caller caller_;
  std::optional<Descriptor> socket_;
};

}  // namespace

std::unique_ptr<Target> OpenCaller(std::string name, const Caller& caller) {
  return std::make_unique<CallerTarget>(std::move(name), caller);
}

}  // namespace tiebreak
