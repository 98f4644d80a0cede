#include "fuzz/triage/symptom.h"

#include <algorithm>
#include <functional>

namespace tiebreak {

std::string OriginOf(const Verdict& verdict) {
  const std::string& broke = verdict.fault.broke;
  const std::string& message = verdict.outcome.message;
  switch (verdict.fault.kind) {
    case Kind::kWrongValue: {
      // Which other law an answer breaks depends on the values that happen to be there.
      const bool rule = std::ranges::count(NamesOf(Rule{}), broke) > 0;
      return rule || broke == "index-range" || broke == "expected" ? broke : "";
    }
    case Kind::kWrongShape:
      return broke;
    case Kind::kRejected:
    case Kind::kError:
      return verdict.outcome.exception;
    case Kind::kMemory:
      return message == kChangedOperand || message == kUnwrittenResult ? message : "";
    default:
      return "";
  }
}

bool Symptom::Broke(Rule rule) const { return origin == std::hash<std::string>()(Cat(rule)); }

Symptom Symptom::Of(const Verdict& verdict) {
  return {verdict.fault.kind, std::hash<std::string>()(OriginOf(verdict)), verdict.fault.offset};
}

}  // namespace tiebreak
