// check CASES CORPUS [ISA BITS]: the Highway kernels on the corpus, then on that many cases from
// the sweep and as many from random bytes, all in one process.
//
// Highway falls back silently, so ISA and BITS state what must really be running.
#include <cmath>
#include <iostream>
#include <map>

#include "core/files/case_file.h"
#include "fuzz/campaign/meter.h"
#include "fuzz/campaign/sweep.h"
#include "fuzz/entry_points/family_fuzzer.h"
#include "fuzz/trial.h"
#include "targets/highway/microkernels.h"
#include "targets/highway/targets.h"

namespace tiebreak {
namespace {

constexpr int64_t kMostElements = 300'000;

Recipe RecipeOf(std::string_view bytes) {
  return Recipe::Of({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()});
}

class Checker {
 public:
  void Corpus(const Path& folder) {
    const Scope whole(scope_.abilities, StrictProfile());
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      const Path& path = entry.path();
      if (path.extension() == ".json") {
        const Scenario scenario = ReadCaseFile(path);
        for (const auto& member : group_) {
          const Verdict verdict = Replay(scenario, *member, StrictProfile());
          if (verdict.failed())
            Fail(Cat(path.string(), " on ", member->name(), ": ", verdict.fault.detail));
        }
        ++cases_;
      } else if (entry.is_regular_file() && !path.has_extension()) {
        Check(RecipeOf(ReadFile(path, 1 << 20)), whole);
      }
    }
  }

  void Generate(int64_t count) {
    std::map<Op, std::pair<SizeRange, Sweep>> sweeps;
    for (const Op op : scope_.ops) sweeps.try_emplace(op, SizeRange(scope_, op), Sweep());
    for (int64_t i = 0; i < count; ++i) {
      const Op op = scope_.ops.Nth(i);
      auto& [range, sweep] = sweeps.at(op);
      const Recipe step = sweep.Next(op, range, 1, HUGE_VAL);
      Check(step, scope_);
      sweep.Charge(Meter::CostOf(8 * Decode(step, scope_).call.ElementTotal()));
      Check(Recipe::Of(std::bit_cast<std::array<uint8_t, 8>>(Hash(i))), scope_);
    }
  }

  int Finish() const {
    const highway::Isa& best = highway::RunnableIsas().front();
    std::cout << Cat(best.name, " at ", best.index.vector_bits(), " bits: ", cases_, " cases, ",
                     failures_, " failures\n");
    return failures_ > 0 ? 1 : cases_ == 0 ? 2 : 0;
  }

 private:
  void Check(const Recipe& recipe, const Scope& scope) {
    ++cases_;
    if (const auto report = FirstFailure(recipe, scope, group_)) {
      const Path file = Cat("tiebreak-out/check_", failures_, ".json");
      if (failures_ < 10) WriteCaseFile(file, ScenarioOf(recipe, scope));
      Fail(Cat(file.string(), ": ", *report));
    }
  }

  void Fail(const std::string& report) {
    if (failures_++ < 10) std::cout << report << '\n';
  }

  TargetGroup group_ = OpenHighwayWithCuts();
  Scope scope_{group_.front()->abilities(), StrictProfile(), Ops::All(), kMostElements};
  int64_t cases_ = 0;
  int64_t failures_ = 0;
};

int Main(const std::vector<std::string>& arguments) {
  RequireInput(arguments.size() == 2 || arguments.size() == 4,
               "usage: check CASES CORPUS [ISA BITS]");
  const highway::Isa& best = highway::RunnableIsas().front();
  const std::string bits = Cat(best.index.vector_bits());
  RequireInput(arguments.size() == 2 || (best.name == arguments[2] && bits == arguments[3]),
               "the kernels would run on ", best.name, " at ", bits, " bits instead");
  Checker checker;
  checker.Corpus(arguments[1]);
  checker.Generate(std::stoll(arguments[0]));
  return checker.Finish();
}

}  // namespace
}  // namespace tiebreak

int main(int argc, char** argv) try {
  return tiebreak::Main({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
