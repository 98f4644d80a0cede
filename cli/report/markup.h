// Text inside HTML and XML.
#pragma once

#include <string>
#include <string_view>

#include "core/files/json.h"

namespace tiebreak {

// Safe between tags and in quoted attributes. Control characters and bytes that are not UTF-8,
// which XML cannot hold at all, are replaced.
inline std::string Escaped(std::string_view text) {
  const Json valid = Json::parse(CompactJson(Printable(text)));
  const std::string& characters = AsText(valid);
  std::string escaped;
  for (size_t i = 0; i < characters.size(); ++i) {
    const char c = characters[i];
    const std::string_view next = std::string_view(characters).substr(i, 3);
    if (next == "\uFFFE" || next == "\uFFFF") {
      escaped += "\uFFFD";
      i += 2;
    } else if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
      escaped += Cat("&#", static_cast<int>(c), ";");
    } else {
      escaped += c;
    }
  }
  return escaped;
}

}  // namespace tiebreak
