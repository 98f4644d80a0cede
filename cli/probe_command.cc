#include "cli/commands.h"
namespace tiebreak {
int ProbeCommand(const TargetFlags&) { return 2; }
int ExportCommand(const TargetFlags&, const Path&, const std::string&, const Path&) { return 2; }
}  // namespace tiebreak
