#include "targets/highway/microkernels.h"

#include <hwy/targets.h>

#include <algorithm>
#include <cctype>
#include <vector>

namespace tiebreak::highway {

// Intel's cores fall a third behind memory once each load brings a few instructions with it. AMD's
// keep up unaided, and prefetches slow them down.
int64_t ReadAheadBytes() {
#if HWY_ARCH_X86
  if (__builtin_cpu_is("intel")) return 8192;
#endif
  return 0;
}

std::span<const Isa> RunnableIsas() {
  static const std::vector<Isa> kIsas = [] {
    std::vector<Isa> isas;
    for (int64_t rest = HWY_SUPPORTED_TARGETS & HWY_TARGETS; rest != 0; rest &= rest - 1) {
      const int64_t target = rest & -rest;
      std::string name = hwy::TargetName(target);
      std::ranges::transform(name, name.begin(), [](char c) { return std::tolower(c); });
      isas.push_back({name, RowMicrokernelsFor(target), ColumnMicrokernelsFor(target),
                      IndexMicrokernelsFor(target), ArithmeticMicrokernelsFor(target),
                      RealMicrokernelsFor(target), ScanMicrokernelFor(target),
                      SelectMicrokernelFor(target)});
    }
    return isas;
  }();
  return kIsas;
}

}  // namespace tiebreak::highway
