// The two ways in which input can be bad.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string_view>

#include "core/text.h"

namespace tiebreak {

// An operator refuses its operands. Targets are judged on when they throw this.
class InvalidCase : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A file or an argument cannot be used, or is past a limit. The command exits with 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class Error, class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void Throw(const Parts&... parts) {
  throw Error(Cat(parts...));
}

template <class... Parts>
void Require(bool condition, const Parts&... complaint) {
  if (!condition) Throw<InvalidCase>(complaint...);
}

template <class... Parts>
void RequireInput(bool condition, const Parts&... complaint) {
  if (!condition) Throw<InputError>(complaint...);
}

// The position of `text` in `choices`. Anything else is an error that lists the choices.
inline size_t Choose(std::string_view text, NameList choices, std::string_view what) {
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end()) {
    Throw<InputError>("unknown ", what, " \"", text,
                      "\"; the choices are: ", choices.empty() ? "(none)" : Join(choices));
  }
  return static_cast<size_t>(found - choices.begin());
}

template <NamedEnum E>
E Parse(std::string_view text, std::string_view what) {
  return static_cast<E>(Choose(text, NamesOf(E{}), what));
}

}  // namespace tiebreak
