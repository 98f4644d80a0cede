// The JSON of a case file, for formats that embed one.
#pragma once

#include "core/case.h"
#include "core/files/tensor_json.h"

namespace tiebreak {

Scenario ReadScenario(const Json& json, const Path& folder);
Json ToJson(const Scenario& scenario, const Spill& spill);

// Writes STEM.0.npy, STEM.1.npy and so on beside `path`, passing over names that are taken.
Spill SpillBeside(const Path& path);

}  // namespace tiebreak
