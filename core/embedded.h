// Text files that the build compiles in, so that the command needs no data folder.
#pragma once

#include <span>
#include <string_view>

namespace tiebreak {

struct EmbeddedFile {
  std::string_view stem;
  std::string_view text;
};

std::span<const EmbeddedFile> ProfileFiles();     // reference/profiles/*.json
std::span<const EmbeddedFile> PythonFiles();      // The bootstrap and the built-in adapters.
std::span<const EmbeddedFile> PackageFiles();     // python/tiebreak/*.py
std::span<const EmbeddedFile> ReproducerFiles();  // The fixed parts of a C++ reproducer.

}  // namespace tiebreak
