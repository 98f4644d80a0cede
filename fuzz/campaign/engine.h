// libFuzzer as a library.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/files/files.h"

namespace tiebreak {

// Gives `run` inputs until that ends the process. Crashes, hangs and memory are the caller's to
// watch, from another process. Without a `corpus` folder, the corpus stays in memory. The search
// starts from that and from `first_inputs`.
[[noreturn]] void RunLibFuzzer(uint64_t seed, size_t max_bytes, const Path& corpus,
                               const std::vector<std::string>& first_inputs,
                               const std::function<void(std::span<const uint8_t>)>& run);

}  // namespace tiebreak
