#include "fuzz/campaign/engine.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "core/text.h"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*run)(const uint8_t*, size_t));
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace tiebreak {
namespace {

// libFuzzer clears and reads this section around each input.
[[gnu::used,
  gnu::section("__libfuzzer_extra_counters")]] alignas(64) std::array<uint8_t, 1024> counters;

Mutator& TheMutator() {
  static Mutator mutator;
  return mutator;
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  if (!TheMutator()) return LLVMFuzzerMutate(data, size, most);
  const std::vector<uint8_t> mutated = TheMutator()({data, size}, seed);
  std::copy_n(mutated.begin(), std::min(mutated.size(), most), data);
  return std::min(mutated.size(), most);
}

bool EngineIsGuided() { return true; }

void ReportFeature(uint64_t feature) { counters[feature % counters.size()] = 1; }

void RunEngine(uint64_t seed, size_t max_bytes, const Path& corpus, const Mutator& mutate,
               const std::function<void(Input)>& run) {
  std::vector<std::string> flags{
      "tiebreak",
      Cat("-seed=", 1 + seed % INT32_MAX),  // 0 would ask for a random one.
      Cat("-max_len=", max_bytes),
      "-len_control=0",
      "-reduce_inputs=0",
      "-use_cmp=0",
      "-use_memmem=0",
      "-reload=0",
      "-verbosity=0",
      "-print_funcs=0",
      "-timeout=0",
      "-report_slow_units=1000000",
      "-rss_limit_mb=0",
      "-detect_leaks=0",
      "-handle_segv=0",
      "-handle_bus=0",
      "-handle_abrt=0",
      "-handle_ill=0",
      "-handle_fpe=0",
      "-handle_int=0",
      "-handle_term=0",
      "-exact_artifact_path=/dev/null"};
  TheMutator() = mutate;
  if (!corpus.empty()) flags.push_back(std::filesystem::absolute(corpus).string());
  std::vector<char*> pointers;
  pointers.reserve(flags.size() + 1);
  for (std::string& flag : flags) pointers.push_back(flag.data());
  pointers.push_back(nullptr);
  auto count = static_cast<int>(flags.size());
  char** arguments = pointers.data();
  static const auto* const kRun = &run;
  LLVMFuzzerRunDriver(&count, &arguments, [](const uint8_t* data, size_t size) {
    (*kRun)({data, size});
    return 0;
  });
  _exit(1);
}

}  // namespace tiebreak
