// The main of a fuzzer that has no engine.
#include "fuzz/entry_points/engines.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

int main(int argc, char** argv) {
  return tiebreak::ReplayFiles(
      {argv, static_cast<size_t>(argc)},
      [](const uint8_t* data, size_t size) { LLVMFuzzerTestOneInput(data, size); });
}
