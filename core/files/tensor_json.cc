#include "core/files/tensor_json.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>

#include "core/files/npy.h"

namespace tiebreak {
namespace {

constexpr int64_t kAlwaysListed = 64;
constexpr int64_t kMaxListed = 4096;

std::string Lowercase(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::optional<Scalar> FromText(DType dtype, const std::string& text) {
  if (text.starts_with("0x")) {
    uint64_t bits = 0;
    const auto [end, error] = std::from_chars(text.data() + 2, text.data() + text.size(), bits, 16);
    const uint64_t largest = dtype == DType::kBool ? 1 : AllBits(dtype);
    if (error != std::errc{} || end != text.data() + text.size() || bits > largest) return {};
    return Scalar{dtype, bits};
  }
  if (!IsFloat(dtype)) return {};
  const bool negative = text.starts_with('-');
  const std::string word = text.substr(negative || text.starts_with('+') ? 1 : 0);
  const uint64_t sign = negative ? SignBit(dtype) : 0;
  if (word == "nan") return Scalar{dtype, sign | Scalar::QuietNaN(dtype).bits};
  if (word == "inf" || word == "infinity") return Scalar{dtype, sign | InfinityBits(dtype)};
  if (word == "0.0" || word == "0") return Scalar{dtype, sign};
  return {};
}

std::optional<Scalar> FromNumber(DType dtype, const Json& json) {
  if (IsFloat(dtype)) {
    const Scalar value = Scalar::FromDouble(dtype, json.get<double>());
    return value.IsInfinite() ? std::nullopt : std::optional(value);
  }
  if (dtype == DType::kU64 && json.is_number_unsigned()) return Scalar{dtype, json.get<uint64_t>()};
  const int64_t value = AsInt(json);
  const bool fits =
      value >= Scalar::Lowest(dtype).ToInt() && value <= Scalar::Highest(dtype).ToInt();
  return fits ? std::optional(Scalar::FromInt(dtype, value)) : std::nullopt;
}

Scalar AsScalar(DType dtype, const Json& json) {
  std::optional<Scalar> value;
  if (json.is_string()) value = FromText(dtype, Lowercase(AsText(json)));
  if (json.is_number()) value = FromNumber(dtype, json);
  if (json.is_boolean() && dtype == DType::kBool)
    value = Scalar::FromInt(dtype, AsBool(json) ? 1 : 0);
  if (!value) Throw<InputError>(Excerpt(json), " is not a value of type ", dtype);
  return *value;
}

Json ToJson(Scalar value) {
  if (value.dtype == DType::kBool) return value.bits != 0;
  if (IsSigned(value.dtype)) return value.ToInt();
  if (!IsFloat(value.dtype)) return value.bits;
  std::string text = Cat(value);
  if (value.IsNaN() || value.IsInfinite()) return text;
  return Json::parse(text);
}

Dims NestedShape(const Json& data) {
  Dims shape;
  for (const Json* level = &data; level->is_array(); level = &level->front()) {
    shape.push_back(static_cast<int64_t>(level->size()));
    if (level->empty()) break;
  }
  return shape;
}

void Flatten(const Json& data, const Dims& nesting, int depth, std::vector<const Json*>& values) {
  const bool is_leaf = depth == nesting.size();
  RequireInput(is_leaf ? !data.is_array() : data.is_array() && std::ssize(data) == nesting[depth],
               "the nested lists have different lengths");
  if (is_leaf) return values.push_back(&data);
  for (const Json& item : data) Flatten(item, nesting, depth + 1, values);
}

Tensor FromData(DType dtype, const std::optional<Dims>& stated_shape, const Json& data) {
  const Dims nesting = NestedShape(data);
  const Dims shape = stated_shape.value_or(nesting);
  std::vector<const Json*> values;
  Flatten(data, nesting, 0, values);
  RequireInput(std::ssize(values) == ElementCount(shape), "has ", values.size(),
               " values, but shape ", shape, " needs ", ElementCount(shape));
  RequireInput(nesting.size() <= 1 || nesting == shape || values.empty(), "is nested as ", nesting,
               ", but the shape is ", shape);
  const Tensor flat = Tensor::Uninitialized(dtype, {std::ssize(values)});
  for (int64_t i = 0; i < flat.size(); ++i) flat.SetFlat(i, AsScalar(dtype, *values[i]));
  return flat.Reshaped(shape);
}

Tensor FromFill(DType dtype, const Dims& shape, const Json& json) {
  Tensor tensor =
      Tensor::Full(shape, Field(json, "fill", [&](const Json& v) { return AsScalar(dtype, v); }));
  if (!json.contains("set")) return tensor;
  ForEachItem(json, "set", [&](const Json& pair) {
    RequireInput(AsList(pair).size() == 2, "expected [position, value]");
    const int64_t position = AsInt(pair[0]);
    RequireInput(position >= 0 && position < tensor.size(), "position ", position,
                 " is outside shape ", shape);
    tensor.SetFlat(position, AsScalar(dtype, pair[1]));
  });
  return tensor;
}

Tensor FromNpy(const Json& json, const std::optional<Dims>& shape, const Path& folder) {
  const std::string name = Field(json, "npy", AsText);
  return Within(name, [&] {
    Tensor tensor = ParseNpy(ReadFile(folder / name, kMaxTensorBytes));
    RequireInput(shape.value_or(tensor.shape()) == tensor.shape(), "has shape ", tensor.shape(),
                 ", not the shape given here");
    RequireInput(!json.contains("dtype") || Field(json, "dtype", AsDType) == tensor.dtype(),
                 "has type ", tensor.dtype(), ", not the type given here");
    return tensor;
  });
}

Tensor ReadValues(const Json& json, const Path& folder) {
  RequireInput(json.count("data") + json.count("fill") + json.count("npy") == 1,
               R"(a tensor needs exactly one of "data", "fill" and "npy")");
  RequireInput(json.contains("fill") || !json.contains("set"), R"("set" goes with "fill")");
  std::optional<Dims> shape;
  if (json.contains("shape")) shape = Field(json, "shape", AsDims);
  if (json.contains("npy")) return FromNpy(json, shape, folder);
  const DType dtype = Field(json, "dtype", AsDType);
  if (json.contains("fill")) return FromFill(dtype, Field(json, "shape", AsDims), json);
  return Field(json, "data", [&](const Json& data) { return FromData(dtype, shape, data); });
}

// Writes "fill" and "set" if nearly all elements are alike.
bool WriteSparse(const Tensor& tensor, Json& json) {
  const Scalar fill = CommonValue(tensor);
  Json exceptions = Json::array();
  int64_t position = 0;
  for (const Scalar value : tensor) {
    if (value != fill) exceptions.push_back({position, ToJson(value)});
    if (std::ssize(exceptions) > std::min(tensor.size() / 8, kMaxListed)) return false;
    ++position;
  }
  json["fill"] = ToJson(fill);
  if (!exceptions.empty()) json["set"] = exceptions;
  return true;
}

}  // namespace

DType AsDType(const Json& json) {
  const std::string name = Lowercase(AsText(json));
  for (const DType dtype : kAllTypes) {
    if (Info(dtype).numpy_name == name) return dtype;
  }
  return Parse<DType>(name, "type");
}

Tensor ReadTensor(const Json& json, const Path& folder) {
  CheckKeys(json,
            {"dtype", "shape", "data", "fill", "set", "npy", "strides", "misalign", "at_page_end"});
  Tensor tensor = ReadValues(json, folder);
  if (json.contains("strides")) {
    const Dims strides = Field(json, "strides", AsDims);
    RequireInput(strides.size() == tensor.rank(), "strides ", strides, " do not fit shape ",
                 tensor.shape());
    const Tensor values = std::exchange(tensor, tensor.CopyWithStrides(strides));
    RequireInput(Identical(tensor, values), "strides ", strides,
                 " put different values in one place");
  }
  const int64_t misalign = json.contains("misalign") ? Field(json, "misalign", AsInt) : 0;
  RequireInput(misalign >= 0 && misalign <= kMaxMisalign, "misalign must lie between 0 and ",
               kMaxMisalign);
  tensor.set_placement({static_cast<int>(misalign),
                        json.contains("at_page_end") && Field(json, "at_page_end", AsBool)});
  return tensor;
}

Json ToJson(const Tensor& tensor, const Spill& spill) {
  Json json{{"dtype", Name(tensor.dtype())}, {"shape", ToJson(tensor.shape())}};
  if (tensor.strides() != RowMajorStrides(tensor.shape())) {
    json["strides"] = ToJson(tensor.strides());
  }
  if (tensor.placement().misalign != 0) json["misalign"] = tensor.placement().misalign;
  if (tensor.placement().at_page_end) json["at_page_end"] = true;
  if (tensor.size() > kAlwaysListed && WriteSparse(tensor, json)) return json;
  if (tensor.size() > kMaxListed) {
    json["npy"] = spill(tensor);
    return json;
  }
  Json& data = json["data"] = Json::array();
  for (const Scalar value : tensor) data.push_back(ToJson(value));
  return json;
}

}  // namespace tiebreak
