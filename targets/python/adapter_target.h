// A Python adapter as a target. docs/python.md says what an adapter is.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/files/json.h"
#include "targets/python/python_target.h"

namespace tiebreak {

struct AdapterSpec {
  std::string name;    // A built-in adapter, or the path of a .py file.
  std::string kernel;  // If not empty, the one function of that file to test.
  std::string interpreter;
  std::map<std::string, std::string> options;

  // "adapter", "kernel" and "options", as the Python side reads them.
  Json Setup() const;
};

// A file whose kernels share an operator, or differ in profile, is a target for each of them.
struct SeveralKernels : InputError {
  SeveralKernels(const std::string& file, const std::vector<std::string>& kernels);

  std::vector<std::string> targets;
};

std::vector<std::string> BuiltInAdapters();

// Starts a worker for each of the adapter's VARIANTS that the options leave open, or else one.
// Throws InputError if the adapter does not load.
TargetGroup OpenAdapter(const AdapterSpec& spec, const ResultShapes& shapes);

// With its variant among the options. Null if the target is no adapter.
const AdapterSpec* SpecOf(const Target& target);

}  // namespace tiebreak
