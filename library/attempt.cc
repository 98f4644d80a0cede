#include "library/attempt.h"

#include <fcntl.h>

#include <csignal>
#include <cstdio>

#include "cli/runs/replayer.h"
#include "targets/host/plugin_target.h"

namespace tiebreak {
namespace {

constexpr double kLookSeconds = 0.05;

// A framework's handlers would report a kernel's crash as the test's, in each fork.
void ResetSignals() {
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

void PrintTo(const Path& file) {
  std::fflush(stdout);
  const Descriptor opened(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  Checked(dup2(opened.fd(), STDOUT_FILENO));
}

Report ReplayAll(const Parts& parts, const OutputFlags& output, const Listing& listing) {
  Report report{.errors = listing.errors};
  Replayer replayer(parts, output, listing.inputs.size() == 1);
  for (const Input& input : listing.inputs) {
    try {
      replayer.Replay(input);
    } catch (const InputError& error) {
      report.errors.emplace_back(error.what());
    }
  }
  replayer.Finish(report);
  return report;
}

Report Test(const Request& request, const Parts& parts, const Path& scratch, int terminal) {
  const OutputFlags& output = request.output;
  if (request.replayed) {
    const std::string& given = *request.replayed;
    const bool text = given.find_first_not_of(" \t\r\n") == given.find('{') && !given.empty();
    if (text) WriteFile(scratch / "case.json", given);
    return ReplayAll(parts, output, ListInputs({text ? scratch / "case.json" : Path(given)}));
  }
  if (!request.past.inputs.empty()) {
    Report past = ReplayAll(parts, output, request.past);
    if (std::ranges::any_of(past.runs, &Run::NewFindings)) return past;
    PrintTo(scratch / "text");
  }
  if (output.accept) RequireWritable(output.known);
  Report report;
  FuzzParts(parts, request.settings, {}, output, terminal, report);
  return report;
}

std::vector<TargetFactory> HostedParts(const Request& request, const Attempt::Hosting& hosting) {
  std::vector<TargetFactory> parts = PluginParts(request.label, request.plugin);
  for (size_t part = 0; hosting && part < parts.size(); ++part) {
    parts[part] = [open = parts[part], part, &hosting] {
      TargetGroup group = open();
      for (size_t member = 0; member < group.size(); ++member)
        group[member] = hosting(std::move(group[member]), part, member);
      return group;
    };
  }
  return parts;
}

// The message is empty, or else says why the check could not be made.
std::string TestInFork(const Request& request, const Attempt::Hosting& hosting, const Path& scratch,
                       int terminal) try {
  ResetSignals();
  PrintTo(scratch / "text");
  Parts parts =
      LoadParts(request.label, request.source, HostedParts(request, hosting), {}, request.timeout);
  for (LoadedTarget& part : parts) part.in_test = true;
  WriteFile(scratch / "report.json", JsonReport(Test(request, parts, scratch, terminal)));
  return "";
} catch (const std::exception& error) {
  return error.what();
}

}  // namespace

Attempt::Attempt(const Request& request, const Hosting& hosting)
    : terminal_(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3)), child_([&](int socket) {
        // A message of no bytes would read as the end of the process.
        Send(socket, "." + TestInFork(request, hosting, scratch_.path(), terminal_.fd()));
      }) {}

std::optional<Attempted> Attempt::Wait(const std::function<bool()>& abandoned) {
  while (!abandoned() && !child_.Await(kLookSeconds)) {
  }
  if (abandoned()) return std::nullopt;
  const std::optional<std::string> message = Receive(child_.socket());
  if (!message) Throw<InputError>("the check ended early: ", child_.ExitOutcome().message);
  RequireInput(message->size() == 1, message->substr(1));
  return Attempted{ReadFile(scratch_.path() / "text", kMaxJsonBytes),
                   ReadJson(scratch_.path() / "report.json")};
}

}  // namespace tiebreak
