// The subcommands, one file each. Each returns the exit status, or throws InputError.
#pragma once

#include <string>
#include <vector>

#include "cli/loaded_target.h"
#include "fuzz/campaign/plan.h"

namespace tiebreak {

struct OutputFlags {
  Path out = "tiebreak-out";
  std::vector<Path> reports;
  Path known;
};

int FuzzCommand(const TargetFlags& target, const OutputFlags& output, const Plan& plan,
                bool accept);
int ReplayCommand(const TargetFlags& target, const OutputFlags& output,
                  const std::vector<Path>& paths);
int ShrinkCommand(const TargetFlags& target, const OutputFlags& output, const Path& path,
                  double seconds);
int KeepCommand(const TargetFlags& target, const Path& path, const Path& destination,
                const std::string& why);
int ProfilesCommand(const std::vector<std::string>& names, bool markdown);
int ProbeCommand(const TargetFlags& target);
int ExportCommand(const TargetFlags& target, const Path& path, const std::string& form,
                  const Path& destination);

}  // namespace tiebreak
