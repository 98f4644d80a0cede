// The baselines borrow shapes, attributes and indices from the recipes, which flatters them. They
// differ in their elements, and have no layouts, no plan, no sweep and no repeats.
#include "fuzz/score/methods.h"

#include <unistd.h>

#include <cstring>

#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/engine.h"
#include "fuzz/generate/common/draw.h"
#include "targets/host/child.h"
#include "targets/host/clock.h"
#include "targets/host/isolate.h"
#include "targets/host/shared_memory.h"

namespace tiebreak {
namespace {

constexpr size_t kRawBytes = 4096;  // libFuzzer's own default.
constexpr size_t kHeaderBytes = 8;

std::optional<Detection> Product(const TargetFactory& open, const RunSettings& settings) {
  const ScratchFolder out;
  const TargetGroup group = Isolate(open());
  Campaign campaign{open, &group, &StrictProfile(), settings, out.path()};
  campaign.settings.stop_at_first_failure = true;
  const Results results = RunCampaign(campaign);
  if (results.findings.empty()) return std::nullopt;
  return Detection{results.seconds, results.tally.calls};
}

std::optional<Detection> SearchAlone(const TargetFactory& open, const RunSettings& settings) {
  RunSettings alone = settings;
  alone.sweep_share = 0;
  return Product(open, alone);
}

// Runs in a child process, which ends at the first failure.
class Baseline {
 public:
  struct Shared {
    Detection latest;
    bool exhausted = false;
  };

  Baseline(const TargetFactory& open, const RunSettings& settings, Shared& shared)
      : settings_(settings),
        shared_(shared),
        group_(open()),
        scope_(group_.front()->abilities(), StrictProfile(), settings.ops, settings.max_elements) {}

  // `element` gives the next element of a data operand.
  template <class Element>
  void Try(std::span<const uint8_t> header, const Element& element) {
    Case c = Decode(Recipe::Of(header), scope_).call;
    for (size_t i = 0; i < c.inputs.size(); ++i) {
      const Tensor& input = c.inputs[i] = c.inputs[i].RowMajorCopy();
      if (Info(c.op).operands[i].role != Role::kData) continue;
      for (int64_t k = 0; k < input.size(); ++k) input.SetFlat(k, element(input.dtype()));
    }
    shared_.latest = {Now() - start_, shared_.latest.calls + 1};
    shared_.exhausted = (settings_.seconds > 0 && shared_.latest.seconds > settings_.seconds) ||
                        (settings_.cases > 0 && shared_.latest.calls > settings_.cases);
    if (shared_.exhausted || Trial(c, StrictProfile()).Run(*group_.front()).failed()) _exit(0);
  }

 private:
  const RunSettings& settings_;
  Shared& shared_;
  TargetGroup group_;
  Scope scope_;
  double start_ = Now();
};

template <class Loop>
std::optional<Detection> RunBaseline(const TargetFactory& open, const RunSettings& settings,
                                     const Loop& loop) {
  const auto shared = MakeShared<Baseline::Shared>();
  const Child child([&](int) {
    Baseline baseline(open, settings, *shared);
    loop(baseline);
  });
  for (int64_t seen = -1; seen != shared->latest.calls;) {
    seen = shared->latest.calls;
    if (child.Await(settings.timeout))
      return shared->exhausted ? std::nullopt : std::optional(shared->latest);
  }
  return Detection{shared->latest.seconds + settings.timeout, shared->latest.calls};  // It hangs.
}

Scalar FromBits(DType dtype, uint64_t bits) {
  return {dtype, bits & (dtype == DType::kBool ? 1 : AllBits(dtype))};
}

// Integers over their whole type, and floats over [-1, 1].
std::optional<Detection> Uniform(const TargetFactory& open, const RunSettings& settings) {
  return RunBaseline(open, settings, [&](Baseline& baseline) {
    for (Draw draw(Hash(settings.seed));;) {
      baseline.Try(std::bit_cast<std::array<uint8_t, kHeaderBytes>>(draw.Bits()), [&](DType dtype) {
        return IsFloat(dtype) ? Scalar::FromDouble(dtype, 2 * draw.Fraction() - 1)
                              : FromBits(dtype, draw.Bits());
      });
    }
  });
}

// The bytes after the header are the elements, and zeros follow them.
std::optional<Detection> RawBytes(const TargetFactory& open, RunSettings settings) {
  settings.max_elements = kRawBytes;
  return RunBaseline(open, settings, [&](Baseline& baseline) {
    RunEngine(settings.seed, kRawBytes, {}, {}, [&](std::span<const uint8_t> input) {
      std::span<const uint8_t> rest = input.subspan(std::min(input.size(), kHeaderBytes));
      baseline.Try(input.first(input.size() - rest.size()), [&](DType dtype) {
        uint64_t bits = 0;
        const size_t count = std::min<size_t>(rest.size(), SizeOf(dtype));
        if (count > 0) std::memcpy(&bits, rest.data(), count);
        rest = rest.subspan(count);
        return FromBits(dtype, bits);
      });
    });
  });
}

}  // namespace

std::vector<Method> AllMethods() {
  return {{"tiebreak", Product},
          {"no-sweep", SearchAlone},
          {"uniform", Uniform},
          {"raw-bytes", [](const TargetFactory& open, const RunSettings& settings) {
             return RawBytes(open, settings);
           }}};
}

}  // namespace tiebreak
