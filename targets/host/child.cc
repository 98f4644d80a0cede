#include "targets/host/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <utility>

#include "targets/host/clock.h"
#include "targets/host/guarded_pages.h"
#include "targets/host/output.h"
#include "targets/host/system.h"

namespace tiebreak {
namespace {

constexpr size_t kMaxMessageBytes = 32768;
constexpr off_t kMaxOutputBytes = 16384;

[[noreturn]] void BecomeChild(const std::function<void(int)>& body, int socket, int log,
                              pid_t parent) {
  DieWithParent();
  if (getppid() != parent) _exit(1);
  setpgid(0, 0);  // Ctrl-C is the parent's to handle.
  for (const int signal : {SIGINT, SIGTERM, SIGABRT}) std::signal(signal, SIG_DFL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  ReportGuardHits();
  try {
    body(socket);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "uncaught exception: %s\n", error.what());
    _exit(1);
  } catch (...) {
    std::fputs("uncaught exception\n", stderr);
    _exit(1);
  }
  _exit(0);
}

class Fork : public Process {
 public:
  explicit Fork(pid_t pid) : pid_(pid) { setpgid(pid_, pid_); }

  pid_t pid() const override { return pid_; }

  bool Ended() override {
    siginfo_t death{};
    waitid(P_PID, static_cast<id_t>(pid_), &death, WEXITED | WNOHANG | WNOWAIT);
    return death.si_pid != 0;
  }

  int Kill() override {
    kill(-pid_, SIGKILL);
    kill(pid_, SIGKILL);
    int status = 0;
    while (waitpid(pid_, &status, 0) == -1 && errno == EINTR) {
    }
    return status;
  }

 private:
  pid_t pid_;
};

}  // namespace

Child::Child(const Starter& start) : log_(NamelessFile("tiebreak-output")) {
  Checked(fcntl(log_.fd(), F_SETFL, O_APPEND));
  const auto [ours, theirs] = SocketPair();
  socket_.emplace(ours);
  const Descriptor lent(theirs);
  process_ = start(theirs, log_.fd());
}

Child::Child(const std::function<void(int)>& body)
    : Child([&](int socket, int log) {
        std::fflush(nullptr);
        const pid_t parent = getpid();
        const pid_t pid = Checked(fork());
        if (pid != 0) return std::make_unique<Fork>(pid);
        socket_.reset();
        BecomeChild(body, socket, log, parent);
      }) {}

Child::~Child() {
  if (process_) process_->Kill();
}

bool Child::Await(double seconds) const {
  constexpr double kLongestPoll = 0.2;
  const double deadline = Now() + seconds;
  for (double left = seconds;; left = deadline - Now()) {
    pollfd waiting{socket(), POLLIN, 0};
    if (poll(&waiting, 1, static_cast<int>(1000 * std::clamp(left, 0.0, kLongestPoll))) > 0) break;
    // A process that it started may hold the socket open after it has died.
    if (process_->Ended()) return shutdown(socket(), SHUT_RD) == 0;
    if (left <= 0) return false;
  }
  return true;
}

std::string Child::TakeOutput() {
  const off_t size = lseek(log_.fd(), 0, SEEK_END);
  if (size <= 0) return {};
  std::string output(static_cast<size_t>(std::min(size, kMaxOutputBytes)), '\0');
  const ssize_t count = pread(log_.fd(), output.data(), output.size(), size - std::ssize(output));
  output.resize(static_cast<size_t>(std::max<ssize_t>(count, 0)));
  Checked(ftruncate(log_.fd(), 0));
  return output;
}

Outcome Child::ExitOutcome() {
  // Its socket closes a moment before its status is known.
  for (const double deadline = Now() + 2; !process_->Ended() && Now() < deadline;) usleep(100);
  const int status = std::exchange(process_, {})->Kill();
  return DescribeExit(status, TakeOutput());
}

void Send(int socket, std::string_view message) {
  while (send(socket, message.data(), message.size(), MSG_NOSIGNAL) == -1 && errno == EINTR) {
  }
}

std::optional<std::string> Receive(int socket) {
  thread_local std::array<char, kMaxMessageBytes> buffer;
  ssize_t count = 0;
  do {
    count = recv(socket, buffer.data(), buffer.size(), 0);
  } while (count == -1 && errno == EINTR);
  if (count <= 0) return std::nullopt;
  return std::string(buffer.data(), static_cast<size_t>(count));
}

}  // namespace tiebreak
