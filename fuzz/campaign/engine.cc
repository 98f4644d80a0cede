#include "fuzz/campaign/engine.h"

#include <sys/mman.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "targets/host/descriptor.h"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*run)(const uint8_t*, size_t));

namespace tiebreak {

void RunLibFuzzer(uint64_t seed, size_t max_bytes, const Path& corpus,
                  const std::vector<std::string>& first_inputs,
                  const std::function<void(std::span<const uint8_t>)>& run) {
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
  // libFuzzer takes only files, and these leave nothing behind when the process ends.
  std::vector<std::string> files;
  for (const std::string& input : first_inputs) {
    const int file = Checked(memfd_create("tiebreak-input", MFD_CLOEXEC));
    Checked(static_cast<int>(write(file, input.data(), input.size())));
    files.push_back(Cat("/proc/self/fd/", file));
  }
  if (!files.empty()) flags.push_back(Cat("-seed_inputs=", Join(files, ",")));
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
