// Include this in one file to make TIEBREAK_PLUGIN a fuzzer, and link tiebreak::check and an engine
// with libFuzzer's interface. tiebreak_add_fuzzer does all that.
#ifndef TIEBREAK_FUZZER_H_
#define TIEBREAK_FUZZER_H_

#include "tiebreak/library.h"

// NOLINTBEGIN(misc-definitions-in-headers)
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  tiebreak_fuzzer_start_v1(tiebreak_plugin_v2(), *argc, *argv);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tiebreak_fuzzer_run_v1(data, size);
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  return tiebreak_fuzzer_mutate_v1(data, size, most, seed);
}

// With no engine, the program replays the inputs that it is given.
#ifdef TIEBREAK_NO_ENGINE
int main(int argc, char** argv) {
  LLVMFuzzerInitialize(&argc, &argv);
  return tiebreak_fuzzer_replay_v1(argc, argv);
}
#endif
// NOLINTEND(misc-definitions-in-headers)

#endif  // TIEBREAK_FUZZER_H_
