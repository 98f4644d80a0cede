#include "targets/host/declared_limits.h"

#include <algorithm>

#include "core/files/attrs_json.h"

namespace tiebreak {
namespace {

constexpr int64_t kLargestShape = int64_t{1} << 28;
constexpr size_t kMostListed = 256;

// A value stands for a list of itself.
Json Listed(const Json& json) {
  RequireInput(!json.is_array() || json.size() <= kMostListed, "it lists more than ", kMostListed);
  return json.is_array() ? json : Json::array({json});
}

Numbers ReadNumbers(const Json& json) {
  std::vector<Numbers::Range> ranges;
  for (const Json& item : Listed(json)) {
    if (item.is_object()) {
      ranges.push_back(
          {Field(item, "first", AsInt), Field(item, "last", AsInt), Field(item, "step", AsInt)});
    } else {
      ranges.push_back({AsInt(item), AsInt(item)});
    }
  }
  return Numbers(ranges);
}

Numbers ReadCounts(const Json& json, int64_t most) {
  Numbers counts = ReadNumbers(json);
  RequireInput(counts.least() >= 0, counts.least(), " is negative");
  RequireInput(counts.least() <= most, counts.least(), " is past the limit of ", most);
  return counts;
}

ValueKinds ReadValueKinds(const Json& json) {
  ValueKinds kinds;
  for (const Json& item : Listed(json)) {
    std::string_view name = AsText(item);
    if (name.starts_with("no-")) name.remove_prefix(3);
    kinds = kinds | (name == "finite" ? ValueKinds{ValueKind::kNaN, ValueKind::kInfinite}
                                      : ValueKinds{Parse<ValueKind>(name, "kind of value")});
  }
  return kinds;
}

AttrLimit ReadAttrLimit(Op op, std::string_view name, const Json& json) {
  if (Case(op).attrs.Find<int64_t>(name) != nullptr) return {name, ReadNumbers(json)};
  const auto read = [&](const Json& value) { return ReadAttrs(op, {{name, value}}); };
  try {
    return {name, {}, {read(json)}};  // A list may be one value, as a window is.
  } catch (const InputError&) {
    if (!json.is_array()) throw;
  }
  AttrLimit limit{name};
  for (const Json& value : Listed(json)) limit.choices.push_back(read(value));
  RequireInput(limit.size() > 0, "it allows nothing");
  return limit;
}

std::vector<Boundary> ReadShapes(const Json& json) {
  std::vector<Boundary> shapes;
  for (const Json& item : Listed(AsList(json))) {
    RequireInput(item.is_array(), "expected a list of shapes, such as [(8, 4096)]");
    const Dims shape = AsDims(item);
    RequireInput(shape.size() <= kMaxRank &&
                     std::ranges::all_of(shape, [](int64_t n) { return n >= 0; }) &&
                     ExtentsOver(shape, {}).rows <= kLargestShape,
                 shape, " is no shape of at most ", kMaxRank, " axes and 2^28 elements");
    shapes.push_back({.shape = shape});
  }
  return shapes;
}

// Gives the limit in words.
std::string Read(Op op, std::string_view key, const Json& json, Limits& limits) {
  if (key == "rank") return Cat(limits.rank = ReadCounts(json, kMaxRank));
  if (key == "length") return Cat(limits.length = ReadCounts(json, kLargestShape));
  if (key == "rows") return Cat(limits.rows = ReadCounts(json, kLargestShape));
  if (key == "axis") return Cat(limits.axis = ReadNumbers(json));
  if (key == "layout") return Cat(limits.layout = Parse<LayoutLimit>(AsText(json), "layout"));
  if (key == "values") return Cat("without ", Join(limits.ruled_out = ReadValueKinds(json)));
  if (key == "shapes") return Cat((limits.boundaries = ReadShapes(json)).size());
  if (key == "aligned") {
    limits.aligned = AsBool(json);
  } else if (key == "valid_only") {
    limits.valid_only = AsBool(json);
  } else {
    const AttrLimit& limit = limits.attrs.emplace_back(ReadAttrLimit(op, key, json));
    if (limit.numbers.declared()) return Cat(limit.numbers);
  }
  return json.is_string() ? AsText(json) : CompactJson(json);
}

void CheckAxis(Op op, const Limits& limits) {
  if (!limits.axis.declared()) return;
  const auto rank = static_cast<int>(limits.rank.RoundDown(kMaxRank));
  RequireInput(limits.axis.least() >= -rank && limits.axis.most() < rank, "axis ", limits.axis,
               " is outside data of rank ", rank);
  RequireInput(limits.Find("axes") == nullptr, "declare axis or axes, not both");
  RequireInput(ChoosesAxes(op) || limits.axis.Has(-1) || limits.axis.Has(rank - 1), op,
               " has no axis to choose; its length is that of the last");
}

// No row is shorter than the least k.
void FitLengthToK(Limits& limits) {
  const AttrLimit* const k = limits.Find("k");
  if (k == nullptr) return;
  const int64_t least = k->numbers.least();
  RequireInput(least >= 0, "k: ", least, " is negative");
  RequireInput(least <= limits.length.most(), "k is at least ", least, ", and the length at most ",
               limits.length.most());
  if (least > 0) limits.length = limits.length.From(least);
}

void CheckShape(const Limits& limits, const Support& support, Op op, const Dims& shape) {
  const int rank = shape.size();
  RequireInput(limits.rank.Has(rank), "the shape ", shape, " does not have rank ", limits.rank);
  const auto fits = [&](const Dims& axes) {
    const auto [length, rows] = ExtentsOver(shape, axes);
    return limits.length.Has(length) && limits.rows.Has(rows);
  };
  bool fitting = !limits.axis.declared() && !support.one_axis && fits(Dims::Iota(rank)) &&
                 (rank == 0 || Has(Info(op).attrs, "axes"));
  for (int axis = 0; axis < rank; ++axis)
    fitting |= (limits.axis.Has(axis) || limits.axis.Has(axis - rank)) && fits({axis});
  RequireInput(fitting, "the shape ", shape, " is outside the declared axis, length or rows");
}

// Each end of the lengths with the fewest and the most rows, and the other way round.
void AddCorners(Limits& limits) {
  const std::vector<int64_t> lengths = limits.length.Ends();
  const std::vector<int64_t> rows = limits.rows.Ends();
  for (const int64_t length : lengths) {
    for (const int64_t count : rows) {
      const bool at_edge = length == lengths.front() || count == rows.front() ||
                           (length == lengths.back() && count == rows.back());
      if (at_edge && ExtentsOver({length, count}, {}).rows <= Numbers::kUnbounded)
        limits.boundaries.push_back({length, count});
    }
  }
}

}  // namespace

void DeclareLimits(Op op, const Json& json, Support& support) {
  AttrNames keys{"rank",    "length", "rows",       "axis",  "layout",
                 "aligned", "values", "valid_only", "shapes"};
  std::ranges::copy(AttrsBut(op, {"axis"}), std::back_inserter(keys));
  RequireInput(json.is_object(), "expected an object of limits, not ", Excerpt(json));
  Limits& limits = support.limits = {};
  std::vector<std::string> words;
  for (const auto& item : json.items()) {
    const std::string_view key = keys[Choose(item.key(), keys, Cat("limit of ", op))];
    words.push_back(
        Cat(key, " ", Within(key, [&] { return Read(op, key, item.value(), limits); })));
    const std::string_view attr = key == "axis" && Has(Info(op).attrs, "axes") ? "axes" : key;
    support.one_axis |= attr != key;
    if (support.Takes(attr)) continue;
    const int64_t count = key == "axis" ? limits.axis.size() : limits.attrs.back().size();
    RequireInput(count == 1, key, " has several values, but the kernel has no parameter for it");
    std::erase(support.fixed_attrs, attr);
  }
  limits.text = Join(words, "; ");
  if (const AttrLimit* const index_dtype = limits.Find("index_dtype")) {
    for (const Attrs& choice : index_dtype->choices) {
      RequireInput(kIntegerTypes.Has(choice.index_dtype()), "index_dtype must be an integer type");
      support.index_types.Add(choice.index_dtype());
    }
  }
  if (const AttrLimit* const dtype = limits.Find("dtype")) {
    DTypes types;
    for (const Attrs& choice : dtype->choices) types.Add(*choice.Find<DType>("dtype"));
    support.types = support.types & types;
  }
  CheckAxis(op, limits);
  FitLengthToK(limits);
  RequireInput(limits.rank.most() > 1 || limits.rows.Has(1), "data of rank ", limits.rank,
               " has one row, not ", limits.rows);
  RequireInput(limits.LeastElements() <= kLargestShape, "the smallest call has over 2^28 elements");
  for (const Boundary& each : limits.boundaries) CheckShape(limits, support, op, *each.shape);
  if (limits.LimitsExtents()) AddCorners(limits);
  RequireInput(limits.boundaries.size() <= kMostBoundaries, "it has more than ", kMostBoundaries,
               " shapes and ends of ranges");
  std::ranges::stable_sort(limits.boundaries, {}, &Boundary::elements);
}

}  // namespace tiebreak
