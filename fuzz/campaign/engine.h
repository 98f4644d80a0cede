// libFuzzer as a library.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "core/files/files.h"

namespace tiebreak {

// Gives `run` inputs until that ends the process. Crashes, hangs and memory are the caller's to
// watch, from another process. Without a `corpus` folder, the corpus stays in memory.
[[noreturn]] void RunLibFuzzer(uint64_t seed, size_t max_bytes, const Path& corpus,
                               const std::function<void(std::span<const uint8_t>)>& run);

}  // namespace tiebreak
