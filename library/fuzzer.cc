// A user's kernels under an engine with libFuzzer's interface. They run in the engine's process,
// which gets their coverage and their crashes. Only shrinking runs in forks.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <list>

#include "cli/runs/runs.h"
#include "cli/terminal.h"
#include "fuzz/entry_points/engines.h"
#include "fuzz/generate/families.h"
#include "fuzz/triage/replay.h"
#include "fuzz/triage/triage.h"
#include "library/seeds.h"
#include "targets/host/plugin_target.h"
#include "targets/host/system.h"
#include "tiebreak/library.h"

namespace tiebreak {
namespace {

// ClusterFuzz gives an input 25 s, and sanitizers slow a kernel tenfold and more.
constexpr double kShrinkSeconds = 10;
constexpr double kMostModelledSeconds = 0.3;
constexpr double kMostSeedSeconds = 0.01;

class PartFuzzer {
 public:
  PartFuzzer(const LoadedTarget& part, const Parts& parts, const OutputFlags& output)
      : part_(part),
        scope_(part.abilities(), part.profile),
        here_(part.open()),
        triage_(part.group, part.profile,
                {.budget = {.timeout = part.timeout,
                            .max_elements = scope_.max_elements,
                            .seconds_left = [this] { return deadline_ - Now(); }},
                 .out = output.out,
                 .found = [this](const Finding& finding) { found_ = finding; }}) {
    const KnownFaults known = LoadKnown(part, parts, output);
    for (const Finding& finding : known.live()) triage_.Expect(finding);
  }

  // With `forks_first`, a crash is shrunk and shown before it happens here.
  void Run(const Recipe& recipe, bool forks_first) {
    const Scenario scenario = ScenarioOf(recipe, scope_);
    const Case& c = scenario.call;
    if (1e-9 * UsageOf(c.op).cost.element * static_cast<double>(SizeOf(c)) > kMostModelledSeconds)
      return;
    Trial trial(c, part_.profile);
    if (trial.judge().malformed()) return;
    work_ += ModelledSeconds(c, trial.judge(), scope_.abilities);
    for (size_t member = 0; member < here_.size(); ++member) {
      if (forks_first) Examine(scenario, trial, *part_.group[member], member);
      Examine(scenario, trial, *here_[member], member);
    }
  }

 private:
  // Aborts on a fault that is not known.
  void Examine(const Scenario& scenario, Trial& trial, Target& target, size_t member) {
    const Verdict verdict = Replay(scenario, trial, target, part_.profile);
    if (!verdict.failed()) return;
    deadline_ = Now() + kShrinkSeconds;
    triage_.Handle({.cause = Cause::Of(scenario.call, trial.judge(), Symptom::Of(verdict)),
                    .fault = verdict.fault,
                    .member = member,
                    .scenario = [&] { return Scenario{scenario.call}; },
                    .earlier_calls = [&] { return scenario.before; },
                    .work = work_});
    if (!found_) return;
    std::fprintf(stderr, "\n%s\n\n", FindingText(tiebreak::Run(part_), *found_).c_str());
    // The engine and the sanitizers say most about a crash that they see for themselves.
    if (verdict.outcome.status >= Status::kMemoryFault)
      Replay(scenario, *here_[member], part_.profile);
    std::fputs(CrashLine(found_->cause.op, found_->fault).c_str(), stderr);
    std::abort();
  }

  const LoadedTarget& part_;
  Scope scope_;
  TargetGroup here_;
  double work_ = 0;      // Modelled seconds, by which the triage rations its own.
  double deadline_ = 0;  // For shrinking.
  std::optional<Finding> found_;
  Triage triage_;
};

struct Fuzzer {
  Parts parts;
  std::list<PartFuzzer> of_part;
  Ops ops;
  bool replaying = false;  // The engine was given files, rather than a corpus.
};

// It is never destroyed, as an engine may exit from a signal handler.
Fuzzer& TheFuzzer() {
  static Fuzzer& fuzzer = *new Fuzzer();
  return fuzzer;
}

void Start(const tiebreak_declarations& plugin, std::span<char*> arguments) {
  Fuzzer& fuzzer = TheFuzzer();
  const Path program = OwnProgram();
  const std::string name = program.filename().string();
  fuzzer.parts = LoadParts(name, program, PluginParts(name, plugin), {}, 0);
  // ClusterFuzz promises no other place to write.
  const char* const out = std::getenv("TIEBREAK_OUT");
  OutputFlags output{.out = out != nullptr ? Path(out)
                                           : std::filesystem::temp_directory_path() /
                                                 Cat("tiebreak-out-", getuid()) / name};
  if (const Path known = program.string() + ".known.json"; std::filesystem::exists(known))
    output.known = known;
  const char* const seeds = std::getenv("TIEBREAK_WRITE_SEEDS");
  for (LoadedTarget& part : fuzzer.parts) {
    part.in_test = true;
    fuzzer.ops = fuzzer.ops | part.abilities().ops;
    if (seeds != nullptr)
      WriteSeeds(Scope(part.abilities(), part.profile), kMostSeedSeconds, seeds);
  }
  if (seeds != nullptr) _exit(0);
  for (const LoadedTarget& part : fuzzer.parts)
    fuzzer.of_part.emplace_back(part, fuzzer.parts, output);
  fuzzer.replaying = std::ranges::any_of(arguments.subspan(1), [](const char* argument) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(argument, ignored);
  });
}

// No exception may pass through C.
template <class Action>
auto OrExit(const Action& action) try {
  return action();
} catch (const std::exception& error) {
  Complain(error.what());
  _exit(2);
}

}  // namespace
}  // namespace tiebreak

using namespace tiebreak;

void tiebreak_fuzzer_start_v1(const tiebreak_declarations* plugin, int argc, char** argv) {
  OrExit([&] { Start(*plugin, {argv, static_cast<size_t>(argc)}); });
}

void tiebreak_fuzzer_run_v1(const uint8_t* data, size_t size) {
  OrExit([&] {
    for (PartFuzzer& part : TheFuzzer().of_part)
      part.Run(Recipe::Of({data, size}), TheFuzzer().replaying);
  });
}

size_t tiebreak_fuzzer_mutate_v1(uint8_t* data, size_t size, size_t most, unsigned seed) {
  return MutateInPlace({data, most}, size, seed, TheFuzzer().ops);
}

int tiebreak_fuzzer_replay_v1(int argc, char** argv) {
  return ReplayFiles({argv, static_cast<size_t>(argc)}, tiebreak_fuzzer_run_v1);
}
