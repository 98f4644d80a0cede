#include "targets/host/activity.h"

#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace tiebreak {
namespace {

// The fields of /proc/PID/stat, by their numbers in proc(5).
constexpr size_t kState = 3;
constexpr size_t kGroup = 5;
constexpr size_t kMinorFaults = 10;
constexpr size_t kMajorFaults = 12;
constexpr size_t kStartTime = 22;

int64_t TicksSinceBoot() {
  static const int64_t kPerSecond = sysconf(_SC_CLK_TCK);
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return now.tv_sec * kPerSecond + now.tv_nsec * kPerSecond / 1'000'000'000;
}

// From kState on; the name before it may hold anything.
std::vector<std::string> StatusOf(const std::filesystem::path& process) {
  std::string text;
  std::getline(std::ifstream(process / "stat"), text, '\0');
  std::istringstream words(text.substr(text.rfind(')') + 1));
  return {std::istream_iterator<std::string>(words), {}};
}

}  // namespace

BuildWatch::BuildWatch(pid_t leader) : leader_(leader), start_(TicksSinceBoot()) {}

bool BuildWatch::Building() {
  const std::string leader = std::to_string(leader_);
  int64_t faults = 0;
  bool started = false;
  std::error_code ignored;
  for (const auto& process : std::filesystem::directory_iterator("/proc", ignored)) {
    const std::string pid = process.path().filename();
    if (pid.find_first_not_of("0123456789") != std::string::npos) continue;
    const std::vector<std::string> status = StatusOf(process);
    const auto field = [&](size_t number) { return status[number - kState]; };
    if (status.size() <= kStartTime - kState || field(kGroup) != leader) continue;
    faults += std::stoll(field(kMinorFaults)) + std::stoll(field(kMajorFaults));
    started |= pid != leader && field(kState) != "Z" && std::stoll(field(kStartTime)) >= start_;
  }
  return std::exchange(faults_, faults).value_or(faults) != faults || started;
}

}  // namespace tiebreak
