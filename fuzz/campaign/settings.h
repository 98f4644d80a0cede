// What a fuzzing run is asked to do.
#pragma once

#include <cstdint>

#include "core/files/files.h"
#include "fuzz/generate/decode.h"

namespace tiebreak {

struct RunSettings {
  // With no bound on time or cases, a run completes its plans and then sweeps for a fixed amount of
  // modelled work.
  bool bounded() const { return seconds > 0 || cases > 0; }

  Ops ops = Ops::All();
  int64_t max_elements = kDefaultMaxElements;
  uint64_t seed = 1;
  double seconds = 0;  // 0 for no limit.
  int64_t cases = 0;   // To compare, over all jobs; likewise.
  int jobs = 1;
  double timeout = 0;  // For one small case; 0 to choose by target.
  Path corpus;         // libFuzzer's; empty to keep it in memory.

  double sweep_share = 0.85;  // Of a bounded run, for the plans and the sweep.
  bool huge = false;          // Plan rows past 2^31 bytes too.
  int shard = 0;              // Of the sweep.
  int shards = 1;

  bool stop_at_first_failure = false;  // For the score.
};

}  // namespace tiebreak
