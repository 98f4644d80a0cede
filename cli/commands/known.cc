#include "cli/commands/commands.h"

namespace tiebreak {

KnownFaults LoadKnown(const LoadedTarget& loaded, const OutputFlags& output, bool accepting) {
  const bool none = output.known.empty() || (accepting && !std::filesystem::exists(output.known));
  const std::vector<KnownFinding> entries =
      none ? std::vector<KnownFinding>() : ReadKnownFindings(output.known);
  const std::string name =
      output.kernel.empty() ? Path(loaded.name).filename().string() : output.kernel;
  const bool alone = !loaded.in_test && name.find("::") == std::string::npos;
  return Within(output.known.string(), [&] {
    return KnownFaults(entries, {name, alone}, loaded.group, loaded.profile, loaded.timeout);
  });
}

}  // namespace tiebreak
