// When two failures are taken for one fault. A signature is only a label; this goes by evidence.
#pragma once

#include "fuzz/triage/finding.h"

namespace tiebreak {

// Whether a failure that has not been shrunk has all that `finding` needs, and fails in its way.
bool Explains(const Finding& finding, const Cause& failure);

// For a finding whose case has been shrunk, or that was given up on.
bool SameFault(const Finding& earlier, const Finding& later);

// The one order on findings of a fault: the first shows it best.
bool ShowsBetter(const Finding& a, const Finding& b);

}  // namespace tiebreak
