// A fault written up in Markdown, for the target's maintainers.
#pragma once

#include <string>

#include "cli/export/reproducer.h"

namespace tiebreak {

// `member` has failed on the scenario with `verdict`, and may be given other cases like it.
std::string IssueText(const Scenario& scenario, const LoadedTarget& loaded, Target& member,
                      const Verdict& verdict, const Reproducer& reproducer);

}  // namespace tiebreak
