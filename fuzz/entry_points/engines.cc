#include "fuzz/entry_points/engines.h"

#include <algorithm>
#include <cstdio>

#include "core/files/files.h"
#include "fuzz/generate/recipe.h"

namespace tiebreak {
namespace {

int Replay(const Path& path, void (*run)(const uint8_t*, size_t)) {
  if (std::filesystem::is_directory(path)) {
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(path)) count += Replay(entry, run);
    return count;
  }
  const std::string bytes = Within(path.string(), [&] { return ReadFile(path, 1 << 20); });
  run(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  return 1;
}

}  // namespace

std::string CrashLine(Op op, const Fault& fault) {
  return Cat("Assertion failure: ", op, "-", fault.kind, fault.broke.empty() ? "" : "-",
             fault.broke, "\n");
}

size_t MutateInPlace(std::span<uint8_t> room, size_t size, unsigned seed, Ops ops) {
  const Recipe recipe = Recipe::Of({room.data(), size}).Mutated(Draw(seed), ops);
  const size_t kept = std::min(recipe.input().size(), room.size());
  std::copy_n(recipe.input().begin(), kept, room.begin());
  return kept;
}

int ReplayFiles(std::span<char*> arguments, void (*run)(const uint8_t*, size_t)) try {
  int count = 0;
  for (const char* const path : arguments.subspan(1)) count += Replay(path, run);
  std::printf("%d inputs ran\n", count);
  return count > 0 ? 0 : 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

}  // namespace tiebreak
