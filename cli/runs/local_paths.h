// An export or a known-findings file goes to other machines, so it names no folder of this one.
#pragma once

#include <string>
#include <string_view>

#include "core/files/files.h"

namespace tiebreak {

// Of each path in `text` that starts at the root, at a home or above, only the last name is left.
std::string WithoutFolders(std::string_view text);

// How an export that lies in `folder` names `file`. If the way there leads out of the project, it
// is the bare name, and the user is told.
Path SeenFrom(const Path& folder, const Path& file);

}  // namespace tiebreak
