// The attributes of a call. Its family's own files read them as their own struct, and other code
// goes by `Attr`.
#pragma once

#include <type_traits>
#include <utility>
#include <variant>

#include "core/families.h"

namespace tiebreak {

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

  // Null unless the family has such an attribute, of that type.
  template <class T>
  const T* Find(Attr wanted) const {
    const T* found = nullptr;
    ForEach([&]<class Value>(Attr name, const Value& value, const Value&) {
      if constexpr (std::is_same_v<Value, T>) found = name == wanted ? &value : found;
    });
    return found;
  }
  template <class T>
  T* Find(Attr wanted) {
    return const_cast<T*>(std::as_const(*this).Find<T>(wanted));
  }

  // Nothing, if the attribute is absent or the family has none.
  const std::optional<Dims>& axes() const;
  const std::optional<Dims>& shape() const;
  DType index_dtype() const;

  // Those that differ from their defaults.
  AttrSet Changed() const;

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
          Own::ForEach(
              [&](Attr name, auto member) { visit(name, own.*member, Defaults<Own>().*member); });
        },
        attrs);
  }

  FamilyAttrs own_;
};

}  // namespace tiebreak
