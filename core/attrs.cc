#include "core/attrs.h"

namespace tiebreak {
namespace {

template <size_t... kFamilies>
const FamilyAttrs& DefaultsOf(Family family, std::index_sequence<kFamilies...>) {
  static const std::array kDefaults{FamilyAttrs(std::in_place_index<kFamilies>)...};
  return kDefaults[static_cast<size_t>(family)];
}

const std::optional<Dims>& ListOrNothing(const std::optional<Dims>* list) {
  static constexpr std::optional<Dims> kNothing;
  return list != nullptr ? *list : kNothing;
}

}  // namespace

Attrs::Attrs(Family family) : own_(DefaultsOf(family, std::make_index_sequence<kFamilyCount>())) {}

const std::optional<Dims>& Attrs::axes() const {
  return ListOrNothing(Find<std::optional<Dims>>("axes"));
}

const std::optional<Dims>& Attrs::shape() const {
  return ListOrNothing(Find<std::optional<Dims>>("shape"));
}

DType Attrs::index_dtype() const {
  const auto* const dtype = Find<DType>("index_dtype");
  return dtype != nullptr ? *dtype : DType::kI64;
}

AttrNames Attrs::Changed() const {
  AttrNames names;
  ForEach([&](std::string_view name, const auto& value, const auto& usual) {
    if (value != usual) names.push_back(name);
  });
  return names;
}

}  // namespace tiebreak
