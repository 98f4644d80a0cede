// The fuzzer of one operator family, for OSS-Fuzz and any engine with libFuzzer's interface: the
// Highway kernels, on every instruction set, against the reference. The build sets the family.
#include <algorithm>

#include "fuzz/entry_points/family_fuzzer.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tiebreak::FuzzHighway(TIEBREAK_FAMILY, {data, size});
  return 0;
}

// Inserting or erasing a byte would move every section of the recipe.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  using namespace tiebreak;
  const Recipe recipe =
      Recipe::Of({data, size}).Mutated(Draw(seed), OpsOf(Parse<Family>(TIEBREAK_FAMILY, "family")));
  const size_t kept = std::min(recipe.input().size(), most);
  std::copy_n(recipe.input().begin(), kept, data);
  return kept;
}
