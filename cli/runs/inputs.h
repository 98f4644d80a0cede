// The things that can be replayed: case files, raw fuzzer inputs and ONNX backend test folders.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/case.h"
#include "core/files/files.h"
#include "fuzz/generate/decode.h"

namespace tiebreak {

struct Input {
  enum class Form : uint8_t { kCaseFile, kRaw, kOnnxFolder };
  Path path;
  Form form;
};

struct Listing {
  std::vector<Input> inputs;
  std::vector<Path> passed_over;  // Files in folders that are none of the three.
  std::vector<std::string> errors;
};

// Folders are searched to any depth, in order of name.
Listing ListInputs(const std::vector<Path>& paths);

// A case file, or a raw input as `scope` decodes it. Throws InputError, also for a malformed call
// unless the file says that it expects an error.
Scenario ReadInput(const Input& input, const Scope& scope);
// The one input that `path` is.
Scenario ReadOneInput(const Path& path, const Scope& scope);

}  // namespace tiebreak
