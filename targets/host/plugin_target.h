// A plug-in as a target; include/tiebreak/plugin.h is the other side.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/files/files.h"
#include "targets/target.h"
#include "tiebreak/plugin.h"

namespace tiebreak {

// An attribute as a plug-in sees it.
struct PluginAttr {
  std::vector<int64_t> numbers;
  std::string word;
};
std::map<std::string, PluginAttr> PluginAttrsOf(const Case& c);

// Both throw InputError if the plug-in cannot be used. The library stays loaded.
std::unique_ptr<Target> OpenPlugin(const Path& library);
std::unique_ptr<Target> MakePluginTarget(std::string name, const tiebreak_plugin& plugin,
                                         decltype(&tiebreak_limits_v1) limits_of = nullptr);

}  // namespace tiebreak
