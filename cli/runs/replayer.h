// Replays inputs on a loaded target, prints what it finds, and groups their failures.
#pragma once

#include <memory>
#include <vector>

#include "cli/runs/inputs.h"
#include "cli/runs/runs.h"

namespace tiebreak {

class Replayer {
 public:
  // The parts and the flags must outlive it. With `only_input`, a pass is remarked on too.
  Replayer(const Parts& parts, const OutputFlags& output, bool only_input);
  Replayer(const Replayer&) = delete;
  Replayer& operator=(const Replayer&) = delete;
  ~Replayer();

  // A case file goes to the parts that it is for, and each part decodes a raw input in its own way.
  // Throws InputError for one that cannot be used.
  void Replay(const Input& input);
  // For an input that is read elsewhere.
  void Replay(const Input& input, const Scenario& scenario);
  // Adds a run for each part that has had an input, or else for the first.
  void Finish(Report& report);

 private:
  class OfPart;

  const Parts& parts_;
  std::vector<std::unique_ptr<OfPart>> of_part_;
};

}  // namespace tiebreak
