// Stands in for a fuzzing engine: runs the entry point once on each file, in folders too.
#include <cstdint>
#include <cstdio>
#include <span>

#include "core/files/files.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace {

int Replay(const tiebreak::Path& path) {
  if (std::filesystem::is_directory(path)) {
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(path)) count += Replay(entry);
    return count;
  }
  const std::string bytes =
      tiebreak::Within(path.string(), [&] { return tiebreak::ReadFile(path, 1 << 20); });
  LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  return 1;
}

}  // namespace

int main(int argc, char** argv) try {
  int count = 0;
  for (const char* const path : std::span(argv, static_cast<size_t>(argc)).subspan(1)) {
    count += Replay(path);
  }
  std::printf("%d inputs ran\n", count);
  return count > 0 ? 0 : 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
