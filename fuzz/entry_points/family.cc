// The fuzzer of one operator family, for OSS-Fuzz and any engine with libFuzzer's interface: the
// Highway kernels, on every instruction set, against the reference. The build sets the family.
#include "fuzz/entry_points/engines.h"
#include "fuzz/entry_points/family_fuzzer.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tiebreak::FuzzHighway(TIEBREAK_FAMILY, {data, size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  using namespace tiebreak;
  return MutateInPlace({data, most}, size, seed, OpsOf(Parse<Family>(TIEBREAK_FAMILY, "family")));
}
