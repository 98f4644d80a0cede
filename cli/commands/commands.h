// The subcommands, one file each. Each returns the exit status, or throws InputError.
#pragma once

#include <string>
#include <vector>

#include "cli/loaded_target.h"
#include "cli/report/report.h"
#include "fuzz/campaign/settings.h"
#include "fuzz/triage/known_faults.h"

namespace tiebreak {

struct OutputFlags {
  Path out = "tiebreak-out";
  std::vector<Path> reports;
  Path known;
  std::string kernel;  // Its name in that file, if not the target's.
};

struct ExportFlags {
  std::string form;
  Path out;  // Empty for standard output.
  bool force = false;
};

// The entries of the --known file, checked on the target. The file may be missing if `accepting`.
KnownFaults LoadKnown(const LoadedTarget& loaded, const OutputFlags& output,
                      bool accepting = false);

// Throws now if a report cannot be written, or would replace a file that is no report.
inline void CheckReports(const TargetFlags& target, const OutputFlags& output,
                         std::vector<Path> inputs = {}) {
  inputs.insert(inputs.end(), {output.known, target.profile});
  CheckReportPaths(output.reports, inputs);
}

int FuzzCommand(const TargetFlags& target, const OutputFlags& output, const RunSettings& settings,
                Demands demands, bool accept);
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
