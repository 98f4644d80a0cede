// Edits the one list in a JSON object as text, so that comments, spacing and line ends stay. The
// text must be valid, and the items must be objects.
#pragma once

#include <string>
#include <string_view>

#include "core/files/json.h"

namespace tiebreak {

std::string WithItem(std::string_view text, const Json& item);
std::string WithoutItem(std::string_view text, size_t position);
// The item must have `key`, with a list of strings.
std::string WithNames(std::string_view text, size_t position, std::string_view key,
                      const Json& names);

}  // namespace tiebreak
