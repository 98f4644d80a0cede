#include "fuzz/triage/when.h"

#include <algorithm>
#include <sstream>

#include "core/files/tensor_json.h"
#include "fuzz/generate/families.h"
#include "targets/host/declared_limits.h"

namespace tiebreak {
namespace {

// A list, or one string with spaces between its names.
std::vector<std::string> Words(const Json& json) {
  std::vector<std::string> words;
  std::istringstream text(json.is_string() ? AsText(json) : "");
  for (std::string word; text >> word;) words.push_back(word);
  for (const Json& item : json.is_string() ? Json::array() : AsList(json))
    words.push_back(AsText(item));
  return words;
}

Lengths ReadLengths(const Json& json) {
  if (!json.is_object()) return {AsInt(json), AsInt(json)};
  CheckKeys(json, {"first", "last", "step", "run"});
  Lengths lengths;
  for (const auto& [key, number] : {std::pair("first", &lengths.first),
                                    {"last", &lengths.last},
                                    {"step", &lengths.step},
                                    {"run", &lengths.run}}) {
    if (json.contains(key)) *number = Field(json, key, AsInt);
  }
  RequireInput(
      lengths.first >= 0 && lengths.first <= lengths.last && lengths.step > 0 && lengths.run > 0,
      "the range is empty");
  return lengths;
}

Json ToJson(const Lengths& lengths) {
  if (lengths.first == lengths.last) return lengths.first;
  Json json{{"first", lengths.first}};
  if (lengths.last < INT64_MAX) json["last"] = lengths.last;
  if (lengths.step > 1) json["step"] = lengths.step;
  if (lengths.run > 1) json["run"] = lengths.run;
  return json;
}

}  // namespace

std::string Lengths::Key() const {
  if (last < INT64_MAX) return Cat("/length-", first < last ? "up-to-" : "", last);
  return run < step ? Cat("/", run, "-in-", step, "-lengths") : "";
}

When When::Around(const Cause& cause) {
  using enum Trait;
  // Shrinking may bring these in.
  const Traits gained =
      Traits{kNegative, kDigits, kMisaligned, kPageEnd} | GeneratorOf(cause.op).Unavoidable();
  // Where a trait is to blame, the extents that it took to show it say little.
  const bool by_size = cause.Core().empty() || SizeClass(cause.size) > 0;
  return {.types = {cause.dtype},
          .with = cause.Needs() - gained,
          .least_size = LeastOfClass(cause.size),
          .least_rows = by_size && cause.rows > 1 ? cause.rows : 0,
          .least_k = by_size && cause.k > 1 ? cause.k : 0};
}

bool When::Holds(const Cause& cause) const {
  return types.Has(cause.dtype) && cause.traits.HasAll(with) && cause.size >= least_size &&
         length.Has(cause.length) && cause.rows >= least_rows && cause.k >= least_k;
}

void When::Widen(const Cause& cause) {
  Widen({{cause.dtype},
         cause.traits,
         LeastOfClass(cause.size),
         {cause.length, cause.length},
         cause.rows,
         cause.k});
}

void When::Widen(const When& other) {
  types = types | other.types;
  with = with & other.with;
  least_size = std::min(least_size, other.least_size);
  const bool inside = other.length.first == other.length.last ? length.Has(other.length.first)
                                                              : length == other.length;
  if (!inside) length = {};
  if (other.least_rows < least_rows) least_rows = 0;
  if (other.least_k < least_k) least_k = 0;
}

Json ToJson(const When& when, const Domain& domain, Op op) {
  Json json = Json::object();
  const DTypes types = ValueTypes(domain, op);
  if (!when.types.HasAll(types)) json["types"] = Join(when.types & types, " ");
  if (!when.with.empty()) json["with"] = Join(when.with, " ");
  if (when.length.first > 0 || !when.length.Key().empty()) json["length"] = ToJson(when.length);
  if (when.least_size > when.length.first) json["least_elements"] = when.least_size;
  if (when.least_rows > 0) json["least_rows"] = when.least_rows;
  if (when.least_k > 0) json["least_k"] = when.least_k;
  return json;
}

When ReadWhen(Op op, const Json& json, Domain& limits) {
  RequireInput(json.is_object(), "expected an object of conditions, not ", Excerpt(json));
  When when;
  Json others = Json::object();
  for (const auto& item : json.items()) {
    const std::string& key = item.key();
    const Json& value = item.value();
    Within(key, [&] {
      if (key == "types") {
        when.types = {};
        for (const std::string& name : Words(value)) when.types.Add(AsDType(name));
      } else if (key == "with") {
        for (const std::string& name : Words(value)) when.with.Add(Parse<Trait>(name, "trait"));
      } else if (key == "least_elements" || key == "least_rows" || key == "least_k") {
        (key == "least_k"      ? when.least_k
         : key == "least_rows" ? when.least_rows
                               : when.least_size) = AsInt(value);
      } else if (key == "length" && !value.is_array()) {
        when.length = ReadLengths(value);
      } else {
        others[key] = key == "values" ? Json(Words(value)) : value;
      }
    });
  }
  DeclareLimits(op, others, limits);
  return when;
}

}  // namespace tiebreak
