#include "fuzz/campaign/features.h"

#include <array>

#include "fuzz/generate/families.h"
#include "reference/judge/traits.h"
#include "targets/target.h"

namespace tiebreak {
namespace {

// Past this, a scan for traits costs more than it tells, and the case would slow the corpus.
constexpr int64_t kLargestScanned = 4096;

// libFuzzer clears and reads this section around each input. Other engines ignore it.
[[gnu::used,
  gnu::section("__libfuzzer_extra_counters")]] alignas(64) std::array<uint8_t, 32768> counters;

template <class... Parts>
void Report(Parts... parts) {
  counters[Hash(parts...) % counters.size()] = 1;
}

}  // namespace

void ReportShape(const Case& c) { Report(0, c.op, ValueType(c)); }

void ReportMeaning(const Case& c, const Judge& judge) {
  if (c.ElementTotal() > kLargestScanned) return;
  const Family family = Info(c.op).family;
  const int scale = BitWidth(c.x().size());
  Report(1, c.op, c.x().rank(), scale / 2);
  Report(2, c.op, judge.touched().bits());
  const Traits traits = SurfaceTraits(c);
  for (const Trait trait : traits) {
    Report(3, family, trait, ValueType(c));
    Report(4, c.op, trait, scale / 2);
    for (const Trait other : traits) {
      if (other < trait) Report(5, family, trait, other);
    }
  }
  if (!judge.strict_answer()) return;
  for (const uint64_t feature : GeneratorOf(c.op).Features(c, *judge.strict_answer()))
    Report(6, family, feature);
}

}  // namespace tiebreak
