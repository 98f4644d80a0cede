// A Python adapter as a target. docs/your-kernel.md says what an adapter is.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/json.h"
#include "targets/target.h"

namespace tiebreak {

struct AdapterSpec {
  std::string name;  // A built-in adapter, or the path of a .py file.
  std::string interpreter;
  std::map<std::string, std::string> options;

  // "adapter" and "options", as the Python side reads them.
  Json Setup() const;
};

std::vector<std::string> BuiltInAdapters();

// Starts the worker. Throws InputError if the adapter does not load.
std::unique_ptr<Target> OpenAdapter(AdapterSpec spec);

}  // namespace tiebreak
