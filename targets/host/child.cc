#include "targets/host/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>

#include "targets/host/clock.h"
#include "targets/host/guarded_memory.h"
#include "targets/host/output.h"

namespace tiebreak {
namespace {

constexpr size_t kMaxMessageBytes = 32768;
constexpr off_t kMaxOutputBytes = 16384;

[[noreturn]] void BecomeChild(const std::function<void(int)>& body, int socket, int log,
                              pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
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

}  // namespace

Child::Child(const std::function<void(int)>& body)
    : log_(memfd_create("tiebreak-output", MFD_CLOEXEC)) {
  Checked(fcntl(log_.fd(), F_SETFL, O_APPEND));
  std::array<int, 2> ends{};
  Checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()));
  socket_.emplace(ends[0]);
  const Descriptor theirs(ends[1]);
  std::fflush(nullptr);
  const pid_t parent = getpid();
  pid_ = Checked(fork());
  if (pid_ == 0) {
    socket_.reset();
    BecomeChild(body, theirs.fd(), log_.fd(), parent);
  }
  setpgid(pid_, pid_);
}

Child::~Child() { Reap(); }

int Child::Reap() {
  if (pid_ == 0) return 0;
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  int status = 0;
  while (waitpid(pid_, &status, 0) == -1 && errno == EINTR) {
  }
  pid_ = 0;
  return status;
}

bool Child::Await(double seconds) const {
  constexpr double kLongestPoll = 0.2;
  const double deadline = Now() + seconds;
  for (double left = seconds;; left = deadline - Now()) {
    pollfd waiting{socket(), POLLIN, 0};
    if (poll(&waiting, 1, static_cast<int>(1000 * std::clamp(left, 0.0, kLongestPoll))) > 0) break;
    // A process that it started may hold the socket open after it has died.
    siginfo_t death{};
    waitid(P_PID, static_cast<id_t>(pid_), &death, WEXITED | WNOHANG | WNOWAIT);
    if (death.si_pid != 0) return shutdown(socket(), SHUT_RD) == 0;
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
  siginfo_t death{};
  for (const double deadline = Now() + 2; death.si_pid == 0 && Now() < deadline; usleep(100)) {
    waitid(P_PID, static_cast<id_t>(pid_), &death, WEXITED | WNOHANG | WNOWAIT);
  }
  const int status = Reap();
  return DescribeExit(status, TakeOutput());
}

void Send(int socket, std::string_view message) {
  while (send(socket, message.data(), message.size(), MSG_NOSIGNAL) == -1 && errno == EINTR) {
  }
}

std::optional<std::string> Receive(int socket) {
  static std::array<char, kMaxMessageBytes> buffer;
  ssize_t count = 0;
  do {
    count = recv(socket, buffer.data(), buffer.size(), 0);
  } while (count == -1 && errno == EINTR);
  if (count <= 0) return std::nullopt;
  return std::string(buffer.data(), static_cast<size_t>(count));
}

}  // namespace tiebreak
