#include "targets/python/launched_target.h"

#include <sys/socket.h>

#include <cstring>
#include <utility>

#include "targets/host/system.h"
#include "targets/python/abilities.h"
#include "targets/python/interpreter.h"

namespace tiebreak {
namespace {

// One request to the launcher, and the replies to it.
class Request {
 public:
  Request(int launcher, std::vector<int> descriptors) {
    const auto [ours, theirs] = SocketPair();
    socket_.emplace(ours);
    const Descriptor lent(theirs);
    descriptors.insert(descriptors.begin(), theirs);
    std::string text = CompactJson(Tables());
    iovec data{text.data(), text.size()};
    const size_t bytes = descriptors.size() * sizeof(int);
    std::vector<char> control(CMSG_SPACE(bytes));
    const msghdr message{.msg_iov = &data,
                         .msg_iovlen = 1,
                         .msg_control = control.data(),
                         .msg_controllen = control.size()};
    cmsghdr* const header = CMSG_FIRSTHDR(&message);
    header->cmsg_len = CMSG_LEN(bytes);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), descriptors.data(), bytes);
    sendmsg(launcher, &message, MSG_NOSIGNAL);  // If it fails, the new socket closes.
  }

  // Workers end with their launcher, and that is no finding. So this process ends too.
  std::string Reply() const {
    std::optional<std::string> reply = Receive(socket_->fd());
    if (!reply) _exit(2);
    return std::move(*reply);
  }

  int Ask(std::string_view question) const {
    Send(socket_->fd(), CompactJson(question));
    return std::stoi(Reply());
  }

 private:
  std::optional<Descriptor> socket_;
};

class LaunchedProcess : public Process {
 public:
  LaunchedProcess(int launcher, std::vector<int> descriptors)
      : request_(launcher, std::move(descriptors)), pid_(std::stoi(request_.Reply())) {}

  pid_t pid() const override { return pid_; }
  bool Ended() override { return pid_ != 0 && request_.Ask("ended") != 0; }
  int Kill() override { return request_.Ask("kill"); }

 private:
  Request request_;
  pid_t pid_;
};

class LaunchedTarget : public PythonTarget {
 public:
  LaunchedTarget(int launcher, std::string name, const ResultShapes& shapes, Abilities abilities)
      : PythonTarget(std::move(name), shapes), launcher_(launcher) {
    set_abilities(std::move(abilities));
  }

 private:
  std::unique_ptr<Child> Start() override {
    return std::make_unique<Child>([this](int socket, int log) {
      std::vector<int> descriptors = Files();
      descriptors.insert(descriptors.begin(), {socket, log});
      return std::make_unique<LaunchedProcess>(launcher_, descriptors);
    });
  }

  int launcher_;
};

}  // namespace

TargetFactory LaunchedTargets(int launcher, const std::string& name, const ResultShapes& shapes) {
  const Json hello = Json::parse(Request(launcher, {}).Reply());
  const Abilities abilities = Within(name, [&] {
    if (hello.contains("error")) Throw<InputError>(AsText(hello["error"]));
    return ReadAbilities(hello);
  });
  return
      [=] { return GroupOf(std::make_unique<LaunchedTarget>(launcher, name, shapes, abilities)); };
}

}  // namespace tiebreak
