// What a test asks of tiebreak::Check or tiebreak::Replay.
#pragma once

#include <optional>
#include <string>

#include "cli/runs/inputs.h"
#include "cli/runs/runs.h"
#include "tiebreak/plugin.h"

namespace tiebreak {

struct Request {
  // `options` is as include/tiebreak/library.h says. Throws InputError if one cannot be used.
  Request(const tiebreak_declarations& declarations, std::string_view options);

  const tiebreak_declarations& plugin;
  Path source;        // The test's file.
  std::string label;  // What its kernels are called together.
  RunSettings settings;
  OutputFlags output;
  double timeout = 0;
  bool isolate = true;
  std::optional<std::string> replayed;
  Listing past;  // The cases that earlier checks have saved.
};

}  // namespace tiebreak
