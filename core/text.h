// Building messages, and the names of enumerators. GCC 12, which builds all but the score, has no
// std::format.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace tiebreak {

using NameList = std::span<const std::string_view>;

// An enum counts from 0 and is named by an overload `NameList NamesOf(E)` beside it.
template <class E>
concept NamedEnum = std::is_enum_v<E> && requires(E e) { NamesOf(e); };

template <NamedEnum E>
std::string_view Name(E value) {
  return NamesOf(value)[static_cast<size_t>(value)];
}

inline void Append(std::string& text, std::string_view part) { text += part; }

template <std::integral T>
void Append(std::string& text, T part) {
  text += std::to_string(part);
}

template <NamedEnum E>
void Append(std::string& text, E part) {
  text += Name(part);
}

// Concatenates anything that has an `Append` overload.
template <class... Parts>
std::string Cat(const Parts&... parts) {
  std::string text;
  (Append(text, parts), ...);
  return text;
}

// With that many digits after the point, in any locale.
inline std::string Fixed(double number, int digits) {
  std::array<char, 400> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number,
                                     std::chars_format::fixed, digits)
                           .ptr};
}

// On one line, and without the control characters through which text could steer a terminal.
inline std::string Printable(std::string_view text) {
  std::string shown(text);
  for (char& c : shown) c = static_cast<unsigned char>(c) < ' ' || c == '\x7f' ? ' ' : c;
  return shown;
}

template <class Range>
std::string Join(const Range& parts, std::string_view separator = ", ") {
  std::string text;
  std::string_view before;
  for (const auto& part : parts) {
    text += before;
    Append(text, part);
    before = separator;
  }
  return text;
}

}  // namespace tiebreak
