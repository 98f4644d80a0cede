// What searches: libFuzzer as a library, or in a program that does not link that, blind mutation.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/files/files.h"

namespace tiebreak {

using Input = std::span<const uint8_t>;
// Gives a changed copy of an input, of no more than the most bytes. The number seeds its choices.
using Mutator = std::function<std::vector<uint8_t>(Input, uint64_t)>;

// Whether coverage guides it, and it keeps a corpus.
bool EngineIsGuided();

// Counts a feature of the input at hand beside its edges. libFuzzer stops if it never sees either,
// and a target in another process gives it no edges.
void ReportFeature(uint64_t feature);

// Gives `run` inputs until that ends the process. Crashes, hangs and memory are the caller's to
// watch, from another process. Without a `corpus` folder, the corpus stays in memory. Without
// `mutate`, libFuzzer's own mutations are used.
[[noreturn]] void RunEngine(uint64_t seed, size_t max_bytes, const Path& corpus,
                            const Mutator& mutate, const std::function<void(Input)>& run);

}  // namespace tiebreak
