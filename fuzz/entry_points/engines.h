// What every program under an engine with libFuzzer's interface needs.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/operators.h"
#include "reference/judge/verdict.h"

namespace tiebreak {

// ClusterFuzz files a crash under the text after "Assertion failure:", so this has nothing that
// changes with the input or the machine.
std::string CrashLine(Op op, const Fault& fault);

// For LLVMFuzzerCustomMutator, as inserting or erasing a byte would move every section of a recipe.
// The input is the first `size` bytes of `room`. Gives its new size.
size_t MutateInPlace(std::span<uint8_t> room, size_t size, unsigned seed, Ops ops);

// Stands in for an engine: runs each file that the arguments name, in folders too. Gives the exit
// status.
int ReplayFiles(std::span<char*> arguments, void (*run)(const uint8_t*, size_t));

}  // namespace tiebreak
