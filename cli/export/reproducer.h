// What a reproducer is to show, and the forms in which a case is exported.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/named_target.h"
#include "core/case.h"
#include "core/files/files.h"
#include "reference/judge/verdict.h"
#include "targets/python/adapter_target.h"

namespace tiebreak {

// For someone who has no tiebreak. It compares bits, and leaves judging to its reader.
struct Reproducer {
  enum class Goal : uint8_t {
    kResults,
    kOtherResults,  // No right answer is at hand, so `results` is the wrong one, if there was one.
    kRefusal,
  };

  std::vector<Case> calls;  // Only the last is checked.
  Goal goal = Goal::kRefusal;
  Tensors results;
  Place place;         // To be shown, if it differs.
  std::string why;     // One line.
  std::string caveat;  // Likewise; empty unless other answers may be right too.
  MemoryContract memory;
  bool memory_fault = false;  // The target touched what is not its own.
  int64_t hang_seconds = 0;   // If it hung: how long to wait.
};

// It expects the answer under `strict`.
Reproducer StrictReproducer(const Scenario& scenario, const Profile& profile);
// `verdict` is on `member`. If that passed, its own answer is expected.
Reproducer ReproducerFor(const Scenario& scenario, const LoadedTarget& loaded, const Target& member,
                         const Verdict& verdict);

// By default it loads `plugin`, as seen from the current folder. `member` are the abilities of the
// kernel to call. For the Highway plug-in, `isa` is the instruction set.
std::string CppSource(const Reproducer& reproducer, const Path& plugin, const Abilities& member,
                      const std::string& isa = "");
// `folder` is where the source is to lie.
std::string PythonSource(const Reproducer& reproducer, const AdapterSpec& adapter,
                         const Path& folder);
// A test that calls tiebreak.replay. `adapter` is null for a plug-in.
std::string PytestSource(const Scenario& scenario, const TargetFlags& flags,
                         const AdapterSpec* adapter, const Path& folder);

// A script for the library's maintainers, and what came of running it.
struct Demonstration {
  std::string code;
  std::string output;
  std::string environment;
  bool plain = false;  // It is in the library's own API. Otherwise it holds the adapter's code.
};
// `actual` is what the adapter gave, which a plain script must give too.
Demonstration Demonstrate(const Reproducer& reproducer, const AdapterSpec& adapter,
                          const Outcome& actual);
// `python` is the user's choice of interpreter, if any.
void WriteOnnxFolder(const Reproducer& reproducer, const std::string& python, const Path& folder);

}  // namespace tiebreak
