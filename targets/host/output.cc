#include "targets/host/output.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <cstring>

#include "targets/host/guarded_pages.h"
#include "targets/host/shared_memory.h"

namespace tiebreak {
namespace {

constexpr int kMaxRelayedLines = 10;

// Set up before any fork, so that the whole process tree shares them.
struct RelayState {
  std::atomic<int> lines;
};
const std::shared_ptr<RelayState> kRelayState = MakeShared<RelayState>();
const Descriptor kTerminal(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3));

std::string_view LineAt(std::string_view text, size_t position) {
  return text.substr(position, text.find('\n', position) - position);
}

// The line of a dying process's output that says most.
std::string_view ExitMessage(std::string_view output) {
  for (const std::string_view mark : {"runtime error: ", "SUMMARY: "}) {
    const size_t found = output.rfind(mark);
    if (found != std::string_view::npos) return LineAt(output, found);
  }
  output = output.substr(0, output.find_last_not_of(" \n") + 1);
  return LineAt(output, output.rfind('\n') + 1).substr(0, 400);
}

bool SanitizerSawBadMemory(std::string_view words) {
  const auto says = [&](std::string_view part) { return words.find(part) != std::string::npos; };
  return says("AddressSanitizer") && (says("flow") || says("use-after") || says("unknown-crash")) &&
         !says("stack-overflow");
}

}  // namespace

Outcome DescribeExit(int status, std::string_view output) {
  const std::string_view words = ExitMessage(output);
  // A Python worker has no handler for faults, so its guard pages are of a kind that raises SIGBUS.
  if (WIFEXITED(status) ? WEXITSTATUS(status) == kGuardHitStatus : WTERMSIG(status) == SIGBUS)
    return Outcome::Without(Status::kMemoryFault, kGuardHit);
  if (SanitizerSawBadMemory(words))
    return Outcome::Without(Status::kMemoryFault, std::string(words));
  const std::string how = WIFSIGNALED(status) ? Cat("died: ", strsignal(WTERMSIG(status)))
                                              : Cat("exited with status ", WEXITSTATUS(status));
  return Outcome::Without(Status::kCrashed,
                          Cat("the target ", how, words.empty() ? "" : "; it printed: ", words));
}

void Relay(std::string_view output) {
  while (!output.empty() && kRelayState->lines <= kMaxRelayedLines) {
    const std::string_view line = LineAt(output, 0);
    output.remove_prefix(std::min(output.size(), line.size() + 1));
    if (line.empty()) continue;
    const std::string text = kRelayState->lines++ < kMaxRelayedLines
                                 ? Cat("target: ", Printable(line.substr(0, 200)), "\n")
                                 : "target: (further output is not shown)\n";
    [[maybe_unused]] const ssize_t written = write(kTerminal.fd(), text.data(), text.size());
  }
}

}  // namespace tiebreak
