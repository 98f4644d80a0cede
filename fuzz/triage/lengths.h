// The lengths at which a fault shows, found by making its smallest case longer and shorter.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/case.h"
#include "targets/domain/domain.h"

namespace tiebreak {

// The same case with its longest axis, or list of indices, at `length`. The elements keep their
// places from the start in one, from the end in another, and so on. There may be none.
std::vector<Case> AtLength(const Case& c, int64_t length);
// 0 if the case has no such axis, or is malformed.
int64_t LengthOf(const Case& c);

// Plain data. By default, every length.
struct FailingLengths {
  bool Has(int64_t length) const;
  // Whether some lengths above the first are known to pass, and in what pattern.
  bool HasGaps() const { return end > 0 && (period > 0 || again == 0); }

  int64_t first = 0;   // That of the case.
  int64_t end = 0;     // The next that passes, if any was found.
  int64_t again = 0;   // The next after that to fail, if failing and passing go on in turns ...
  int64_t period = 0;  // ... and how often, if that is regular.
};

struct LengthSurvey {
  FailingLengths lengths;
  std::string
      words;  // Such as "passes at 4095 elements, fails at 4096". Empty if size is no factor.
};

// `fails` gives nothing for a case that it cannot judge, and `exhausted` ends the survey early. It
// goes by the lengths that `limits` allow.
LengthSurvey SurveyLengths(const Case& shrunk, const Domain& domain,
                           const std::function<std::optional<bool>(const Case&)>& fails,
                           const std::function<bool()>& exhausted);

}  // namespace tiebreak
