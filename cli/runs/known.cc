#include "cli/runs/runs.h"

namespace tiebreak {

KnownFaults LoadKnown(const LoadedTarget& part, const Parts& parts, const OutputFlags& output) {
  const bool none =
      output.known.empty() || (output.accept && !std::filesystem::exists(output.known));
  std::vector<KnownFinding> entries =
      none ? std::vector<KnownFinding>() : ReadKnownFindings(output.known);
  std::erase_if(
      entries, [&](const KnownFinding& entry) { return !IsFor(entry.scenario.call, part, parts); });
  const std::string name =
      output.kernel.empty() ? Path(part.name).filename().string() : output.kernel;
  // Python gives each kernel of a test a name. C++ goes by the file, which may hold several checks.
  const KnownFaults::Owner owner{
      .name = name,
      .alone = !part.in_test && parts.size() == 1 && name.find("::") == std::string::npos,
      .unique = !part.in_test || !output.kernel.empty()};
  return Within(output.known.string(), [&] {
    return KnownFaults(entries, owner, part.group, part.profile, part.timeout);
  });
}

}  // namespace tiebreak
