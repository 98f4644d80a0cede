// The attributes of a call. Its family's own files read them as their own struct, and other code
// goes by name.
#pragma once

#include <algorithm>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "core/families.h"

namespace tiebreak {

using AttrNames = std::vector<std::string_view>;

inline bool Has(const AttrNames& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

class Attrs {
 public:
  // The defaults.
  explicit Attrs(Family family = {});
  template <std::convertible_to<FamilyAttrs> Own>
  Attrs(Own own) : own_(std::move(own)) {}

  Family family() const { return static_cast<Family>(own_.index()); }
  template <class Own>
  const Own& As() const {
    return std::get<Own>(own_);
  }
  template <class Own>
  Own& As() {
    return std::get<Own>(own_);
  }

  // Calls `visit(name, value, default value)` for each attribute of the family.
  void ForEach(const auto& visit) const { Visit(own_, visit); }
  void ForEach(const auto& visit) { Visit(own_, visit); }

  // Null unless the family has such an attribute. Some names mean the same in every family:
  // "axis", "axes", "shape" (of the data), "dtype" (of the values), "index_dtype", "k" (how many of
  // a row to choose), "largest" and "sorted".
  template <class T>
  const T* Find(std::string_view wanted) const {
    const T* found = nullptr;
    ForEach([&]<class Value>(std::string_view name, const Value& value, const Value&) {
      if constexpr (std::is_same_v<Value, T>) found = name == wanted ? &value : found;
    });
    return found;
  }
  template <class T>
  T* Find(std::string_view wanted) {
    return const_cast<T*>(std::as_const(*this).Find<T>(wanted));
  }

  // Nothing, if the attribute is absent or the family has none.
  const std::optional<Dims>& axes() const;
  const std::optional<Dims>& shape() const;
  DType index_dtype() const;

  // The names of those that differ from their defaults.
  AttrNames Changed() const;

  bool operator==(const Attrs&) const = default;

 private:
  template <class Own>
  static const Own& Defaults() {
    static const Own kDefaults;
    return kDefaults;
  }

  static void Visit(auto& attrs, const auto& visit) {
    std::visit(
        [&](auto& own) {
          using Own = std::remove_cvref_t<decltype(own)>;
          Own::ForEach([&](std::string_view name, auto member) {
            visit(name, own.*member, Defaults<Own>().*member);
          });
        },
        attrs);
  }

  FamilyAttrs own_;
};

}  // namespace tiebreak
