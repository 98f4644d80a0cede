// The fuzzer of one operator family, for OSS-Fuzz and any engine with libFuzzer's interface: the
// Highway kernels, on every instruction set, against the reference. The build sets the family.
#include "fuzz/entry_points/family_fuzzer.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tiebreak::FuzzHighway(TIEBREAK_FAMILY, {data, size});
  return 0;
}
