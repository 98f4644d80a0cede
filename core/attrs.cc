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
  return ListOrNothing(Find<std::optional<Dims>>(Attr::kAxes));
}

const std::optional<Dims>& Attrs::shape() const {
  return ListOrNothing(Find<std::optional<Dims>>(Attr::kShape));
}

DType Attrs::index_dtype() const {
  const auto* const dtype = Find<DType>(Attr::kIndexDType);
  return dtype != nullptr ? *dtype : DType::kI64;
}

AttrSet Attrs::Changed() const {
  AttrSet names;
  ForEach(
      [&](Attr name, const auto& value, const auto& usual) { names.AddIf(value != usual, name); });
  return names;
}

}  // namespace tiebreak
