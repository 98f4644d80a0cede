// The subcommands, one file each. Each returns the exit status, or throws InputError.
#pragma once

#include <string>
#include <vector>

#include "cli/named_target.h"
#include "cli/runs/runs.h"

namespace tiebreak {

struct ExportFlags {
  std::string form;
  Path out;  // Empty for standard output.
  bool force = false;
};

// Throws now if a report cannot be written, or would replace a file that is no report.
inline void CheckReports(const TargetFlags& target, const OutputFlags& output,
                         std::vector<Path> inputs = {}) {
  inputs.insert(inputs.end(), {output.known, target.profile});
  CheckReportPaths(output.reports, inputs);
}

int FuzzCommand(const TargetFlags& target, const OutputFlags& output, const RunSettings& settings,
                Demands demands);
int ReplayCommand(const TargetFlags& target, const OutputFlags& output,
                  const std::vector<Path>& paths);
int ShrinkCommand(const TargetFlags& target, const OutputFlags& output, const Path& path,
                  double seconds);
int KeepCommand(const TargetFlags& target, const Path& path, const Path& destination,
                const std::string& why);
int ProfilesCommand(const std::vector<std::string>& names, bool markdown);
int ProbeCommand(const TargetFlags& target);
int ExportCommand(const TargetFlags& target, const Path& path, const ExportFlags& flags);

}  // namespace tiebreak
