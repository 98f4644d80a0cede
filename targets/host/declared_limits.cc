#include "targets/host/declared_limits.h"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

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

// The lists that one with ranges in it stands for, as a window of [1, 1, 1 to 3, 1 to 3] does.
std::vector<Json> Expanded(const Json& json) {
  std::vector<Json> all;
  if (json.is_object()) {
    const Numbers numbers = ReadNumbers(json);
    for (int64_t i = 1; i <= numbers.size() && all.size() <= kMostListed; ++i)
      all.emplace_back(numbers.Nth(i));
    return all;
  }
  if (!json.is_array()) return std::vector<Json>(1, json);
  all.push_back(Json::array());
  for (const Json& item : json) {
    const std::vector<Json> choices = Expanded(item);
    RequireInput(all.size() * choices.size() <= kMostListed, "it lists more than ", kMostListed);
    for (const Json& head : std::exchange(all, {})) {
      for (const Json& choice : choices) all.emplace_back(head).push_back(choice);
    }
  }
  return all;
}

AttrLimit ReadAttrLimit(Op op, Attr name, const Json& json) {
  if (Case(op).attrs.Find<int64_t>(name) != nullptr) return {name, ReadNumbers(json)};
  AttrLimit limit{name};
  const auto read = [&](const Json& value) { return ReadAttrs(op, {{Name(name), value}}); };
  const auto add = [&](const std::vector<Json>& values) {
    for (const Json& value : values) limit.choices.push_back(read(value));
  };
  try {
    add(Expanded(json));  // A list may be one value, as a window is.
  } catch (const InputError&) {
    if (!json.is_array() || std::ranges::any_of(json, &Json::is_object)) throw;
    limit.choices.clear();
    for (const Json& value : Listed(json)) add(Expanded(value));
  }
  RequireInput(limit.size() > 0, "it allows nothing");
  return limit;
}

std::vector<Dims> ReadShapes(const Json& json) {
  std::vector<Dims> shapes;
  for (const Json& item : Listed(AsList(json))) {
    RequireInput(item.is_array(), "expected a list of shapes, such as [(8, 4096)]");
    const Dims shape = AsDims(item);
    RequireInput(shape.size() <= kMaxRank &&
                     std::ranges::all_of(shape, [](int64_t n) { return n >= 0; }) &&
                     ExtentsOver(shape, {}).rows <= kLargestShape,
                 shape, " is no shape of at most ", kMaxRank, " axes and 2^28 elements");
    shapes.push_back(shape);
  }
  return shapes;
}

// One for every operand, or an object with one for each that it names, and "*" for the rest.
std::string ReadLayouts(Op op, const Json& json, Domain& domain) {
  const auto read = [](const Json& name) { return Parse<LayoutLimit>(AsText(name), "layout"); };
  if (!json.is_object()) {
    domain.layouts.fill({read(json)});
    return AsText(json);
  }
  std::vector<std::string_view> operands;
  for (const Operand& operand : Info(op).operands) operands.push_back(operand.name);
  std::vector<std::string> words;
  if (json.contains("*")) domain.layouts.fill({read(json["*"])});
  for (const auto& [operand, name] : json.items()) {
    if (operand != "*")
      domain.layouts[Choose(operand, operands, Cat("operand of ", op))].limit = read(name);
    words.push_back(Cat(AsText(name), " for ", operand));
  }
  return Join(words);
}

ValueRange ReadValueRange(Op op, const Json& json) {
  RequireInput(Info(op).operands.front().role == Role::kData, op, " has no data");
  RequireInput(json.is_array() && json.size() == 2, "expected (low, high), not ", Excerpt(json));
  const auto read = [](const Json& end) -> long double {
    return end.is_number_integer() ? end.get<long double>() : AsReal(end);
  };
  const ValueRange range{read(json[0]), read(json[1])};
  RequireInput(range.low <= range.high, "its low end is above its high end");
  return range;
}

size_t ReadBytes(const Json& json) {
  constexpr int64_t kSmallestPage = 4096;
  RequireInput(AsInt(json) >= 0 && AsInt(json) <= kSmallestPage, "expected from 0 to ",
               kSmallestPage, " bytes, not ", Excerpt(json));
  return static_cast<size_t>(AsInt(json));
}

// True, false or both.
std::optional<bool> ReadPresence(const Json& json) {
  std::set<bool> choices;
  for (const Json& item : Listed(json)) choices.insert(AsBool(item));
  RequireInput(!choices.empty(), "it allows nothing");
  return choices.size() == 1 ? std::optional(*choices.begin()) : std::nullopt;
}

// Gives the limit in words.
std::string Read(Op op, std::string_view key, const Json& json, Domain& domain) {
  if (key == "rank") return Cat(domain.rank = ReadCounts(json, kMaxRank));
  if (key == "index_rank") return Cat(domain.index_rank = ReadCounts(json, kMaxRank));
  if (key == "length") return Cat(domain.length = ReadCounts(json, kLargestShape));
  if (key == "rows") return Cat(domain.rows = ReadCounts(json, kLargestShape));
  if (key == "axis") return Cat(domain.axis = ReadNumbers(json));
  if (key == "layout") return ReadLayouts(op, json, domain);
  if (key == "values") return Cat("without ", Join(domain.ruled_out = ReadValueKinds(json)));
  if (key == "shapes") return Cat((domain.shapes = ReadShapes(json)).size());
  if (key == "aligned" && json.is_boolean()) {
    domain.aligned = AsBool(json);
  } else if (key == "aligned") {
    domain.memory.alignment = ReadBytes(json);
    RequireInput(std::has_single_bit(domain.memory.alignment), Excerpt(json),
                 " is no power of two");
  } else if (key == "may_read_past") {
    domain.memory.read_past = ReadBytes(json);
  } else if (key == "value_range") {
    domain.value_range = ReadValueRange(op, json);
  } else if (key == Info(op).operands.back().name) {
    domain.all_operands = ReadPresence(json);
  } else if (key == "valid_only") {
    domain.valid_only = AsBool(json);
  } else {
    const AttrLimit& limit = domain.attrs.emplace_back(ReadAttrLimit(op, ParseAttr(op, key), json));
    if (limit.numbers.declared()) return Cat(limit.numbers);
  }
  return json.is_string() ? AsText(json) : CompactJson(json);
}

void CheckAxis(Op op, const Domain& domain) {
  if (!domain.axis.declared()) return;
  const auto rank = static_cast<int>(domain.rank.RoundDown(kMaxRank));
  RequireInput(domain.axis.least() >= -rank && domain.axis.most() < rank, "axis ", domain.axis,
               " is outside data of rank ", rank);
  RequireInput(domain.Find(Attr::kAxes) == nullptr, "declare axis or axes, not both");
  RequireInput(ChoosesAxes(op) || domain.axis.Has(-1) || domain.axis.Has(rank - 1), op,
               " has no axis to choose; its length is that of the last");
}

void FitRankToIndices(Op op, Domain& domain) {
  if (!domain.index_rank.declared()) return;
  RequireInput(IndexOperand(op).has_value(), "index_rank: ", op, " takes no indices");
  if (!Info(op).operands[*IndexOperand(op)].same_rank) return;
  std::vector<Numbers::Range> both;
  for (int64_t rank = 0; rank <= kMaxRank; ++rank) {
    if (domain.rank.Has(rank) && domain.index_rank.Has(rank)) both.push_back({rank, rank});
  }
  RequireInput(!both.empty(), "index_rank: the indices of ", op, " have the rank of its data");
  domain.rank = Numbers(both);
}

// A type that was left to default and has no value in the range is left out.
void FitTypesToRange(Op op, Domain& domain) {
  if (!domain.value_range) return;
  ValueRange& range = *domain.value_range;
  if (domain.ruled_out.Has(ValueKind::kNegative)) range.low = std::max(range.low, 0.0L);
  DTypes held;
  for (const DType dtype : kAllTypes) held.AddIf(range.EndsIn(dtype).has_value(), dtype);
  const DTypes wanted = ValueTypes(domain, op);
  RequireInput(domain.Declares("types") ? held.HasAll(wanted) : held.HasAny(wanted),
               "value_range: it holds no value of ", Join(wanted - held),
               domain.ruled_out.Has(ValueKind::kNegative) ? " that is not negative" : "");
  domain.types = domain.types & held;
  if (Info(op).operands.back().role == Role::kData) domain.own_types = domain.own_types & held;
}

void CheckShape(const Domain& domain, Op op, const Dims& shape) {
  const int rank = shape.size();
  RequireInput(domain.rank.Has(rank), "the shape ", shape, " does not have rank ", domain.rank);
  const auto fits = [&](const Dims& axes) {
    const auto [length, rows] = ExtentsOver(shape, axes);
    return domain.length.Has(length) && domain.rows.Has(rows);
  };
  bool fitting = !domain.axis.declared() && !domain.one_axis && fits(Dims::Iota(rank)) &&
                 (rank == 0 || Info(op).attrs.Has(Attr::kAxes));
  for (int axis = 0; axis < rank; ++axis)
    fitting |= (domain.axis.Has(axis) || domain.axis.Has(axis - rank)) && fits({axis});
  RequireInput(fitting, "the shape ", shape, " is outside the declared axis, length or rows");
}

}  // namespace

Attr TakenAttr(Op op, std::string_view name, Domain& domain) {
  if (name != Name(Attr::kAxis) || !Info(op).attrs.Has(Attr::kAxes)) return ParseAttr(op, name);
  domain.one_axis = true;
  return Attr::kAxes;
}

bool InMemoryContract(std::string_view key, const Json& value) {
  return key == "may_read_past" || (key == "aligned" && !value.is_boolean());
}

void DeclareLimits(Op op, const Json& json, Domain& domain) {
  std::vector<std::string_view> keys{"rank",   "length",      "rows",       "axis",
                                     "layout", "aligned",     "values",     "valid_only",
                                     "shapes", "value_range", "index_rank", "may_read_past"};
  if (Info(op).least_operands() < Info(op).operands.size())
    keys.push_back(Info(op).operands.back().name);
  std::ranges::copy(NamesIn(AttrsBut(op, {Attr::kAxis})), std::back_inserter(keys));
  RequireInput(json.is_object(), "expected an object of limits, not ", Excerpt(json));
  std::vector<std::string> words;
  for (const auto& item : json.items()) {
    const std::string_view key = keys[Choose(item.key(), keys, Cat("limit of ", op))];
    domain.declared.emplace_back(key);
    const std::string value = Within(key, [&] { return Read(op, key, item.value(), domain); });
    if (!InMemoryContract(key, item.value())) words.push_back(Cat(key, " ", value));
    const AttrSet attrs = Info(op).attrs;
    const bool axis = key == Name(Attr::kAxis);
    if (std::ranges::count(NamesIn(attrs), key) == 0 && !(axis && attrs.Has(Attr::kAxes))) continue;
    const Attr attr = TakenAttr(op, key, domain);
    const int64_t count = axis ? domain.axis.size() : domain.attrs.back().size();
    RequireInput(domain.Takes(attr) || count == 1, key,
                 " has several values, but the kernel has no parameter for it");
    domain.fixed_attrs = domain.fixed_attrs - AttrSet{attr};
  }
  domain.text = Join(words, "; ");
  if (const AttrLimit* const index_dtype = domain.Find(Attr::kIndexDType)) {
    for (const Attrs& choice : index_dtype->choices) {
      RequireInput(kIntegerTypes.Has(choice.index_dtype()), "index_dtype must be an integer type");
      domain.index_types.Add(choice.index_dtype());
    }
  }
  if (const AttrLimit* const dtype = domain.Find(Attr::kDType);
      dtype != nullptr && TypedByAttr(op)) {
    DTypes types;
    for (const Attrs& choice : dtype->choices) types.Add(*choice.Find<DType>(Attr::kDType));
    domain.types = domain.types & types;
  }
  FitRankToIndices(op, domain);
  FitTypesToRange(op, domain);
  CheckAxis(op, domain);
  FitLengthToK(domain);
  RequireInput(domain.rank.most() > 1 || domain.rows.Has(1), "data of rank ", domain.rank,
               " has one row, not ", domain.rows);
  RequireInput(domain.LeastElements() <= kLargestShape, "the smallest call has over 2^28 elements");
  for (const Dims& shape : domain.shapes) CheckShape(domain, op, shape);
}

void DeclareResults(Op op, bool in_place, Domain& domain) {
  domain.layouts.front().written = in_place;
  RequireInput(!in_place || Info(op).results.front().like_first, "in_place: the result of ", op,
               " is not like its first operand; take `out` instead");
  if (TypedByAttr(op) || !Info(op).attrs.Has(Attr::kDType)) return;
  for (const Attrs& choice : ValuesOf(domain, op, Attr::kDType).value_or(AttrLimit{}).choices) {
    const ResultDType dtype = *choice.Find<ResultDType>(Attr::kDType);
    RequireInput(!dtype || IsFloat(*dtype), "dtype must be a float type");
    RequireInput(!dtype || !in_place || ValueTypes(domain, op) == DTypes{*dtype},
                 "in_place: the result has the type of the first operand, so leave out dtype");
  }
}

void CheckRequiredAttrs(Op op, const Domain& domain) {
  const Case defaults(op);
  for (const Attr name : domain.fixed_attrs) {
    const auto* const usual = defaults.attrs.Find<int64_t>(name);
    RequireInput(usual == nullptr || *usual != kRequired, "a kernel for ", op, " must take ", name,
                 ", or declare its one value");
  }
}

}  // namespace tiebreak
