#include "core/hash.h"
#include "fuzz/campaign/engine.h"

namespace tiebreak {

bool EngineIsGuided() { return false; }

void ReportFeature(uint64_t /*feature*/) {}

// Each input is a mutation of the one before, and now and then of random bytes.
void RunEngine(uint64_t seed, size_t max_bytes, const Path& /*corpus*/, const Mutator& mutate,
               const std::function<void(Input)>& run) {
  constexpr uint64_t kChainLength = 8;
  std::vector<uint8_t> input;
  for (uint64_t step = 0;; ++step) {
    if (step % kChainLength == 0 || !mutate) {
      input.resize(max_bytes);
      for (size_t i = 0; i < max_bytes; ++i) input[i] = static_cast<uint8_t>(Hash(seed, step, i));
    }
    if (mutate) input = mutate(input, Hash(seed, step));
    run(input);
  }
}

}  // namespace tiebreak
