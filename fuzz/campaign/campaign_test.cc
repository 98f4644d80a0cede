// Whole runs on mutants. Each is bounded by case count, so it does the same every time.
#include "fuzz/campaign/campaign.h"

#include <set>

#include "core/files/case_file.h"
#include "core/testing.h"
#include "fuzz/entry_points/family_fuzzer.h"
#include "fuzz/generate/common/draw.h"
#include "fuzz/generate/families.h"
#include "fuzz/shrink/shrinker.h"
#include "fuzz/trial.h"
#include "targets/host/isolate.h"
#include "targets/mutants/mutants.h"

namespace tiebreak {
namespace {

class MutantRun {
 public:
  explicit MutantRun(std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) mutants_.push_back(FindMutant(name));
    group_ = Isolate(OpenMutants(mutants_));
  }

  Results Run(int64_t cases, int64_t max_elements = 300, int jobs = 1,
              const std::vector<Finding>& known = {}) {
    return RunCampaign({[&] { return OpenMutants(mutants_); },
                        &group_,
                        &StrictProfile(),
                        {.max_elements = max_elements, .cases = cases, .jobs = jobs, .timeout = 1},
                        out_.path(),
                        known});
  }

  // The only finding, whose saved case must fail again.
  Finding Only(int64_t cases, int64_t max_elements = 300) {
    const Results results = Run(cases, max_elements);
    INFO(Signatures(results));
    REQUIRE(results.findings.size() == 1);
    const Finding& finding = results.findings.front();
    group_.front()->Reset();
    CHECK(Replay(ReadCaseFile(finding.file), *group_.front(), StrictProfile()).failed());
    return finding;
  }

  static std::string Signatures(const Results& results) {
    std::set<std::string> signatures;
    for (const Finding& finding : results.findings) {
      signatures.insert(Cat(finding.known ? "known " : "", finding.Signature()));
    }
    return Join(signatures, " ");
  }

 private:
  std::vector<Mutant> mutants_;
  TargetGroup group_;
  ScratchFolder out_;
};

}  // namespace

TEST_CASE("a fault shrinks to its smallest case") {
  CHECK(Show(MutantRun({"tie-takes-last"}).Only(3000).scenario.call.x()) == "f64 [2] = 0, 0");
  CHECK(Show(MutantRun({"start-type-limit"}).Only(5000).scenario.call.x()) == "u8 [1] = 255");
  CHECK(Show(MutantRun({"nan-bare-comparison"}).Only(3000).scenario.call.x()) ==
        "f32 [2] = 0, nan");
  CHECK(MutantRun({"scatter-strides-ignored"}).Only(2000).scenario.call.inputs[2].size() <= 4);
}

TEST_CASE("a fault that needs a size says which") {
  CHECK(MutantRun({"index-in-u8"}).Only(4000, 3000).threshold ==
        "passes at 256 elements, fails at 257");
  CHECK(MutantRun({"threads-drop-remainder"}).Only(20'000, 150'000).threshold ==
        "fails at 50000 elements and every 3 after, but not at 49999 or 50001");
}

TEST_CASE("shrinking never slides a long window one cell at a time") {
  const Case start{Op::kArgmaxPool,
                   PoolAttrs{.window = {5000}, .stride = {5000}},
                   {Tensor::Zeros(DType::kF32, {10'000})}};
  int64_t most_overlap = 0;
  const Predicate fails = [&](const Case& c, Traits) {
    most_overlap = std::max(most_overlap,
                            c.attrs.As<PoolAttrs>().window[0] / c.attrs.As<PoolAttrs>().stride[0]);
    return Traits{};
  };
  Shrinker shrinker(start, {}, GeneratorOf(start.op), fails, [] { return false; });
  ShrinkAttrs(shrinker);
  CHECK(most_overlap < 500);
  CHECK(shrinker.best().attrs.As<PoolAttrs>().window == Dims{1});
}

TEST_CASE("one fault in many types is one finding with a count") {
  const Results results = MutantRun({"scatter-mul-overwrites"}).Run(4000);
  REQUIRE(results.findings.size() == 1);
  const Finding& finding = results.findings.front();
  CHECK(finding.Signature() == "scatter_elements/wrong-value/f32/mul");
  CHECK(finding.types == kAllTypes);
  CHECK(finding.count > 50);
  CHECK(finding.count + results.untraced > 300);
}

TEST_CASE("two faults in one operator are two findings, and a known one hides neither") {
  MutantRun both({"nan-bare-comparison", "denormals-are-zero"});
  CHECK(MutantRun::Signatures(both.Run(12'000)) ==
        "argmax/wrong-value/f32/denormal argmax/wrong-value/f32/nan");
  CHECK(MutantRun::Signatures(
            both.Run(12'000, 300, 1, {MutantRun({"nan-bare-comparison"}).Only(3000)})) ==
        "argmax/wrong-value/f32/denormal known argmax/wrong-value/f32/nan");
}

TEST_CASE("stray reads and writes are memory faults") {
  for (const char* name :
       {"tail-over-read", "result-short-write", "result-over-write", "indices-changed"}) {
    INFO(name);
    const Results results = MutantRun({name}).Run(600);
    REQUIRE_FALSE(results.findings.empty());
    CHECK(results.findings.front().cause.kind() == Kind::kMemory);
  }
}

TEST_CASE("the run goes on after a crash and after a hang") {
  const Results results =
      MutantRun({"aligned-load-crash", "nan-endless-rescan", "ravel-in-32-bits"}).Run(4000);
  const std::string signatures = MutantRun::Signatures(results);
  CHECK_THAT(signatures, ContainsSubstring("reduce_min/crash/i16"));
  CHECK_THAT(signatures, ContainsSubstring("argmax/timeout/f64/nan"));
  CHECK_THAT(signatures, ContainsSubstring("ravel/wrong-value"));
  CHECK(results.tally.cases > 3500);
}

TEST_CASE("a fault that needs an earlier call keeps it") {
  const Finding finding = MutantRun({"stale-accumulator"}).Only(1500);
  CHECK(finding.scenario.before.size() == 1);
  CHECK(finding.scenario.call.x().size() == 1);
}

TEST_CASE("a cache that is keyed on too little is found, and both of its calls shrink") {
  const Finding finding = MutantRun({"plan-ignores-strides"}).Only(12'000, 40'000);
  REQUIRE(finding.scenario.before.size() == 1);
  CHECK(finding.scenario.call.x().shape() == Dims{8, 1024});
  CHECK(SameShapes(finding.scenario.call, finding.scenario.before.front()));
}

TEST_CASE("a fault that needs a batch of rows is one finding, with plain values") {
  const Finding finding = MutantRun({"split-row-tie"}).Only(12'000, 1'200'000);
  CHECK(finding.Signature() == "argmax/wrong-value/f32/tie+matrix/large");
  CHECK(finding.scenario.call.x().shape() == Dims{4, 50'000});
}

TEST_CASE("each mutant has a name of its own, by which the Python bridge finds it") {
  for (const Mutant& mutant : AllMutants()) CHECK(&FindMutant(mutant.name) == &mutant);
}

TEST_CASE("the same seed and case count give the same run") {
  const auto summary = [] {
    const Results results = MutantRun({"tie-lane-merge", "gather-negative-clamped"}).Run(6000);
    std::string text = Cat(results.tally.cases, " ", results.tally[Op::kArgmax].Compared());
    for (const Finding& finding : results.findings)
      text += Cat(" ", finding.count, " ", Show(finding.scenario.call.x()));
    return text;
  };
  CHECK(summary() == summary());
}

TEST_CASE("jobs share the cases and the findings") {
  const Results results = MutantRun({"tie-takes-last"}).Run(4001, 300, 2);
  CHECK(results.tally.cases == 4001);
  CHECK(results.findings.size() == 1);
}

TEST_CASE("different faults give ClusterFuzz different signatures") {
  const auto signature = [](std::string_view name) {
    const TargetGroup group = OpenMutants({FindMutant(name)});
    const Scope scope(group.front()->abilities(), StrictProfile());
    for (uint64_t i = 0; i < 20'000; ++i) {
      const auto report =
          FirstFailure(Recipe::Of(std::bit_cast<std::array<uint8_t, 8>>(Hash(i))), scope, group);
      if (report) return report->substr(report->find("Assertion"));
    }
    return std::string();
  };
  CHECK(signature("tie-lane-merge") == "Assertion failure: argmax-wrong-value-ties\n");
  CHECK(signature("nan-bare-comparison") == "Assertion failure: argmax-wrong-value-nan\n");
  CHECK(signature("indices-changed") == "Assertion failure: gather_elements-memory\n");
}

}  // namespace tiebreak
