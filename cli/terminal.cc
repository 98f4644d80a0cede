#include "cli/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <utility>

#include "core/text.h"
#include "targets/host/clock.h"
#include "targets/host/system.h"

namespace tiebreak {
namespace {

constexpr double kSecondsBetweenPlainLines = 10;
constexpr std::string_view kClearLine = "\r\033[K";

bool progress_shown = false;
volatile std::sig_atomic_t interrupted = 0;

// Not through std::cout, which a test framework may have redirected.
void Put(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

void ClearProgress() {
  if (std::exchange(progress_shown, false)) Put(stderr, kClearLine);
}

std::string Quoted(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("%+,-./:=@_").find(static_cast<char>(c)) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  std::string quoted = "'";
  for (const char c : word) {
    if (c == '\'') {
      quoted += R"('\'')";
    } else if (Printable({&c, 1})[0] != c) {
      quoted += Cat(R"('$'\)", c >> 6, c >> 3 & 7, c & 7, "''");
    } else {
      quoted += c;
    }
  }
  return quoted + "'";
}

}  // namespace

std::string Painted(Colour colour, std::string_view text) {
  const char* const no_colour = std::getenv("NO_COLOR");
  if (isatty(STDOUT_FILENO) == 0 || (no_colour != nullptr && *no_colour != '\0'))
    return std::string(text);
  return Cat("\033[", static_cast<int>(colour), "m", text, "\033[0m");
}

void ShowProgressOn(int descriptor, const std::string& line) {
  static double last_line = Now();
  if (Now() - last_line < kSecondsBetweenPlainLines) return;
  last_line = Now();
  dprintf(descriptor, "%s\n", line.c_str());
}

void ShowProgress(const std::string& line) {
  if (isatty(STDERR_FILENO) == 0) return ShowProgressOn(STDERR_FILENO, line);
  Put(stderr, Cat(kClearLine, line));
  progress_shown = true;
}

void Print(std::string_view line) {
  ClearProgress();
  Put(stdout, Cat(line, "\n"));
}

void Complain(std::string_view message) {
  ClearProgress();
  Put(stderr, "tiebreak: ");
  std::istringstream lines{std::string(message)};
  for (std::string line; std::getline(lines, line);) Put(stderr, Printable(line) + "\n");
}

std::string Grouped(int64_t number) {
  std::string text = std::to_string(number);
  for (auto comma = std::ssize(text) - 3; comma > 0; comma -= 3) text.insert(comma, ",");
  return text;
}

std::string Table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment) {
  std::vector<size_t> widths(alignment.size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::vector<std::string> lines;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string gap(widths[i] - row[i].size(), ' ');
      line += (alignment[i] == 'r' ? gap + row[i] : row[i] + gap) + "  ";
    }
    lines.push_back(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  return Join(lines, "\n");
}

std::string ShellWords(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + Quoted(word);
  return line;
}

std::string CommandLine(const std::vector<std::string>& arguments) {
  // A launcher, such as ./run, says how it is called.
  const char* const launcher = std::getenv("TIEBREAK_COMMAND");
  return Cat(launcher != nullptr ? launcher : Quoted(OwnName()), " ", ShellWords(arguments));
}

void CatchInterrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = 1; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

bool Interrupted() { return interrupted != 0; }

}  // namespace tiebreak
