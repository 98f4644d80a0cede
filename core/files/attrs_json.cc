#include "core/files/attrs_json.h"

#include "core/files/tensor_json.h"

namespace tiebreak {
namespace {

void Read(const Json& json, int64_t& value) { value = AsInt(json); }
void Read(const Json& json, bool& value) { value = AsBool(json); }
void Read(const Json& json, DType& value) { value = AsDType(json); }
void Read(const Json& json, Dims& value) { value = AsDims(json); }
void Read(const Json& json, std::optional<Dims>& value) {
  if (!json.is_null()) value = json.is_number() ? Dims{AsInt(json)} : AsDims(json);
}
void Read(const Json& json, Padding& value) {
  for (const Json& item : AsList(json)) {
    const Dims pair = AsDims(item);
    RequireInput(pair.size() == 2, "expected one [before, after] pair for each axis");
    value.before.push_back(pair[0]);
    value.after.push_back(pair[1]);
  }
}
template <NamedEnum E>
void Read(const Json& json, E& value) {
  value = Parse<E>(AsText(json), "value");
}

Json Written(int64_t value) { return value; }
Json Written(bool value) { return value; }
Json Written(const Dims& value) { return ToJson(value); }
Json Written(const std::optional<Dims>& value) { return value ? ToJson(*value) : Json(); }
Json Written(const Padding& value) {
  Json pairs = Json::array();
  for (int axis = 0; axis < value.before.size(); ++axis) {
    pairs.push_back(ToJson(Dims{value.before[axis], value.after[axis]}));
  }
  return pairs;
}
template <NamedEnum E>
Json Written(E value) {
  return Name(value);
}

}  // namespace

Attrs ReadAttrs(Op op, const Json& json) {
  if (!json.is_object()) Throw<InputError>("expected an object, not ", Excerpt(json));
  for (const auto& item : json.items())
    Choose(item.key(), Info(op).attrs, Cat("attribute of ", op));
  Attrs attrs(Info(op).family);
  attrs.ForEach([&](std::string_view name, auto& value, const auto&) {
    if (json.contains(name)) Field(json, name, [&](const Json& given) { Read(given, value); });
  });
  return attrs;
}

Json ToJson(const Attrs& attrs, const AttrNames& wanted) {
  Json json = Json::object();
  attrs.ForEach([&](std::string_view name, const auto& value, const auto&) {
    if (Has(wanted, name)) json[name] = Written(value);
  });
  return json;
}

}  // namespace tiebreak
