// Seeds for a fuzzer.
#pragma once

#include "core/files/files.h"
#include "fuzz/generate/decode.h"

namespace tiebreak {

// Writes an input for each call of the scope's plans that is modelled to take at most `seconds`.
void WriteSeeds(const Scope& scope, double seconds, const Path& folder);

}  // namespace tiebreak
