// Users' text in C++ source.
#pragma once

#include <string>
#include <string_view>

#include "core/text.h"

namespace tiebreak {

// A string literal in which nothing but plain characters stands for itself.
inline std::string Literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const int byte = static_cast<unsigned char>(c);
    const bool plain = byte >= ' ' && byte <= '~' && c != '"' && c != '\\' && c != '?';
    literal += plain ? std::string(1, c) : Cat("\\", byte >> 6, byte >> 3 & 7, byte & 7);
  }
  return literal + '"';
}

}  // namespace tiebreak
