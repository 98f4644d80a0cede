// Strict reading of the JSON that people write. Every complaint is an InputError.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "core/dims.h"
#include "core/enum_set.h"
#include "core/files/files.h"

namespace tiebreak {

static_assert(NLOHMANN_JSON_VERSION_MINOR >= 11, "tiebreak needs nlohmann/json 3.11 or later");
using Json = nlohmann::ordered_json;

inline constexpr uintmax_t kMaxJsonBytes = uintmax_t{256} << 20;
inline constexpr int kMaxJsonDepth = 32;

// Also takes comments, and NaN and Infinity as Python writes them. A repeated key is an error.
Json ParseJson(std::string_view text);
inline Json ReadJson(const Path& path) { return ParseJson(ReadFile(path, kMaxJsonBytes)); }

// The length of the string or comment at the start of `text`, or 0.
size_t QuotedLength(std::string_view text);

// Indented, but with lists of numbers kept on one line.
std::string FormatJson(const Json& json);
// On one line. Bytes that are not UTF-8 are replaced.
std::string CompactJson(const Json& json);

// `json` must be an object with no other keys.
void CheckKeys(const Json& json, std::initializer_list<std::string_view> keys);
// The "format" of an object, which must be from 1 to `newest`.
int64_t FormatOf(const Json& json, int64_t newest);

const Json& Member(const Json& object, std::string_view key);
const Json& AsList(const Json& json);
const std::string& AsText(const Json& json);
int64_t AsInt(const Json& json);
// Any number, or "inf" or "-inf".
double AsReal(const Json& json);
bool AsBool(const Json& json);
Dims AsDims(const Json& json);
Json ToJson(const Dims& dims);

// A short excerpt for a message.
std::string Excerpt(const Json& json);

// `read(object[key])`, with the key named in any complaint.
template <class Reader>
auto Field(const Json& object, std::string_view key, const Reader& read) {
  const Json& value = Member(object, key);
  return Within(key, [&] { return read(value); });
}

// Calls `read` on each item of the list `object[key]`, with the item named in any complaint.
template <class Reader>
void ForEachItem(const Json& object, std::string_view key, const Reader& read) {
  const size_t count = Field(object, key, [](const Json& list) { return AsList(list).size(); });
  for (size_t i = 0; i < count; ++i) {
    Within(Cat(key, "[", i, "]"), [&] { read(Member(object, key)[i]); });
  }
}

// The enumerators that the list `object[key]` names; none if the key is missing.
template <NamedEnum E>
EnumSet<E> SetAt(const Json& object, std::string_view key, std::string_view what) {
  EnumSet<E> set;
  if (object.contains(key))
    ForEachItem(object, key, [&](const Json& name) { set.Add(Parse<E>(AsText(name), what)); });
  return set;
}

}  // namespace tiebreak
