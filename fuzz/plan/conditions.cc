#include "fuzz/plan/conditions.h"

#include <algorithm>

#include "core/files/attrs_json.h"
#include "fuzz/generate/common/layouts.h"
#include "fuzz/generate/families.h"
#include "properties/judged_domain.h"

namespace tiebreak {
namespace {

constexpr size_t kMostChoices = 16;

constexpr int64_t kFewNumbers = 16;

bool Listed(const Numbers& numbers, int64_t number) {
  return std::ranges::any_of(numbers.ranges(), [&](const Numbers::Range& range) {
    return range.first == number && range.last == number;
  });
}

// A limit on a number is on the length, the rows or an attribute.
Attr AttrNamed(std::string_view key) { return Parse<Attr>(key, "attribute"); }

const Numbers& NumbersOf(const Domain& domain, std::string_view key) {
  return key == "length" ? domain.length
         : key == "rows" ? domain.rows
                         : domain.Find(AttrNamed(key))->numbers;
}

}  // namespace

Conditions TypeConditions(const Domain& domain, Op op) {
  const std::string key = ConvertsIndices(op) ? "index_types" : "types";
  const bool declared =
      domain.Declares(key) || (TypedByAttr(op) && domain.Declares(Name(Attr::kDType)));
  Conditions conditions;
  for (const DType dtype : UsualTypes(ValueTypes(domain, op))) {
    conditions.push_back({Cat(dtype), key, [=](Pins& pins) { pins.type = Pins::Of(dtype); },
                          [=](Facts& facts) { return ValueType(facts.call()) == dtype; }, declared,
                          declared});
    conditions.back().types = {dtype};
  }
  return conditions;
}

Conditions IndexTypeConditions(const Domain& domain, Op op) {
  const std::optional<size_t> operand = IndexOperand(op);
  const bool chosen = Info(op).attrs.Has(Attr::kIndexDType) && domain.Takes(Attr::kIndexDType) &&
                      domain.Find(Attr::kIndexDType) == nullptr;
  if (ConvertsIndices(op) || (!operand && !chosen)) return {};
  const bool declared = domain.Declares("index_types");
  Conditions conditions;
  for (const DType dtype : ByPreference(domain.index_types)) {
    const auto holds = [=](Facts& facts) {
      const Case& c = facts.call();
      return (operand ? c.inputs[*operand].dtype() : c.attrs.index_dtype()) == dtype;
    };
    conditions.push_back({Cat(dtype, " indices"), "index_types",
                          [=](Pins& pins) { pins.index_type = Pins::Of(dtype); }, holds, declared,
                          declared});
  }
  return conditions;
}

Conditions LastOperandConditions(const Domain& domain, Op op, const Rules& rules) {
  const Operand& last = Info(op).operands.back();
  Conditions conditions;
  for (const bool all : {true, false}) {
    if (last.presence == Presence::kAlways || domain.all_operands) break;
    conditions.push_back({Cat(all ? "" : "no ", last.name), Cat(last.name),
                          [=](Pins& pins) { pins.all_operands = Pins::Of(all); },
                          [=](Facts& facts) { return HasAllOperands(facts.call()) == all; },
                          domain.Declares(last.name)});
  }
  for (const DType dtype : UsualTypes(DefinedOwnTypes(domain, op, rules))) {
    const auto pin = [=](Pins& pins) {
      pins.all_operands = Pins::Of(true);
      pins.own_type = Pins::Of(dtype);
    };
    const auto holds = [=](Facts& facts) {
      return HasAllOperands(facts.call()) && facts.call().inputs.back().dtype() == dtype;
    };
    conditions.push_back({Cat(last.name, " of ", dtype), Cat(last.name), pin, holds,
                          !domain.usual_type, !domain.usual_type});
  }
  return conditions;
}

Conditions AttrConditions(const Domain& domain, Op op) {
  Conditions conditions;
  for (const Attr attr : Info(op).attrs) {
    const std::string_view name = Name(attr);
    const std::optional<AttrLimit> values = ValuesOf(domain, op, attr);
    if (!values) continue;
    if (values->numbers.declared())
      std::ranges::move(NumberConditions(domain, op, name), std::back_inserter(conditions));
    // Of a long list, such as every window up to 9 x 9, the ends and a spread between them.
    const size_t count = values->choices.size();
    for (size_t nth = 0; nth < std::min(count, kMostChoices); ++nth) {
      const size_t i = count <= kMostChoices ? nth : nth * (count - 1) / (kMostChoices - 1);
      const AttrLimit one{attr, {}, {values->choices[i]}};
      const Json value = ToJson(values->choices[i], {attr})[name];
      conditions.push_back({Cat(name, " = ",
                                value.is_string() ? AsText(value)
                                : value.is_null() ? "default"
                                                  : CompactJson(value)),
                            Cat(name),
                            [i, place = Info(op).attrs.PlaceOf(attr)](Pins& pins) {
                              pins.attrs.at(place) = static_cast<uint32_t>(i + 1);
                            },
                            [=](Facts& facts) { return one.Allows(facts.call().attrs); },
                            domain.Declares(name), domain.Declares(name)});
    }
  }
  return conditions;
}

Conditions RankAndAxisConditions(const Domain& domain, Op op) {
  Conditions conditions;
  for (int rank = 0; rank <= kMaxRank; ++rank) {
    if (!domain.rank.Has(rank)) continue;
    const bool declared = domain.Declares("rank");
    conditions.push_back({Cat("rank ", rank), "rank",
                          [=](Pins& pins) { pins.rank = Pins::Of(rank); },
                          [=](Facts& facts) { return DataShape(facts.call()).size() == rank; },
                          declared, declared && Listed(domain.rank, rank)});
  }
  for (int rank = 0; rank <= kMaxRank && domain.index_rank.declared(); ++rank) {
    if (!domain.index_rank.Has(rank)) continue;
    const bool declared = domain.Declares("index_rank");
    conditions.push_back(
        {Cat("index_rank ", rank), "index_rank",
         [=](Pins& pins) { pins.index_rank = Pins::Of(rank); },
         [=](Facts& facts) { return facts.call().inputs[*IndexOperand(op)].rank() == rank; },
         declared, declared && Listed(domain.index_rank, rank)});
  }
  for (int axis = -kMaxRank; axis < kMaxRank && domain.axis.declared() && ChoosesAxes(op); ++axis) {
    if (!domain.axis.Has(axis)) continue;
    const auto holds = [=](Facts& facts) {
      const int rank = DataShape(facts.call()).size();
      return WorkedAxes(facts.call())->Has(axis < 0 ? axis + rank : axis);
    };
    const bool declared = domain.Declares(Name(Attr::kAxis));
    conditions.push_back({Cat("axis ", axis), "axis",
                          [=](Pins& pins) { pins.axis = Pins::Of(axis + kMaxRank); }, holds,
                          declared, declared && Listed(domain.axis, axis)});
  }
  return conditions;
}

Conditions LayoutConditions(const Domain& domain, Op op) {
  Conditions conditions;
  for (size_t i = 0; i < Info(op).operands.size(); ++i) {
    const std::string_view operand = Info(op).operands[i].name;
    const bool optional = i == Info(op).least_operands();
    if (optional && domain.all_operands == false) continue;
    for (const LayoutKind kind : KindsAllowedBy(domain.layouts[i])) {
      conditions.push_back(
          {Cat(operand, " ", kind), Cat("layout of ", operand),
           [=](Pins& pins) {
             pins.layouts.at(i) = Pins::Of(kind);
             if (optional && pins.all_operands == 0) pins.all_operands = Pins::Of(true);
           },
           [=](Facts& facts) {
             const Tensors& inputs = facts.call().inputs;
             return i < inputs.size() && LayoutsOf(inputs[i]) == EnumSet{kind};
           },
           domain.Declares("layout") || domain.Declares(Cat("layout of ", operand))});
    }
  }
  const auto add = [&](const char* name, PlacementKind kind, Placement placement) {
    conditions.push_back({name, "placement", [=](Pins& pins) { pins.placement = Pins::Of(kind); },
                          [=](Facts& facts) { return facts.call().x().placement() == placement; }});
  };
  if (domain.aligned) return conditions;
  add("a misaligned start", PlacementKind::kOffByOne, {.misalign = 1});
  add("the end of a page", PlacementKind::kAtPageEnd, {.at_page_end = true});
  return conditions;
}

Conditions ValueConditions(const Domain& domain, Op op) {
  if (Info(op).operands.front().role != Role::kData) return {};
  Conditions conditions;
  const auto add = [&](const char* name, ValuePattern pattern, std::function<bool(Facts&)> holds) {
    conditions.push_back(
        {name, "values", [=](Pins& pins) { pins.values = Pins::Of(pattern); }, std::move(holds)});
  };
  const auto has = [](RowKind kind) {
    return [=](Facts& facts) { return facts.rows().Has(kind); };
  };
  if (!domain.ruled_out.Has(ValueKind::kNaN)) add("NaN", ValuePattern::kNaN, has(RowKind::kNaN));
  if (!domain.ruled_out.Has(ValueKind::kInfinite)) {
    // Which of the two wins, and which is the mask, depends on the direction.
    const bool max = Info(op).seeks == Direction::kMax;
    add("inf", max ? ValuePattern::kInfinite : ValuePattern::kMaskedHead,
        has(RowKind::kPlusInfinity));
    add("-inf", max ? ValuePattern::kMaskedHead : ValuePattern::kInfinite,
        has(RowKind::kMinusInfinity));
  }
  for (Condition& special : conditions) special.types = kFloatTypes;
  if (!UsageOf(op).has_value_patterns) return conditions;
  add("a tie", ValuePattern::kTies, [](Facts& facts) { return facts.traits().Has(Trait::kTie); });
  add("a masked block", ValuePattern::kMaskedHead, has(RowKind::kMaskedHead));
  add("a masked row", ValuePattern::kAllMasked, has(RowKind::kAllMasked));
  if (UsageOf(op).sums) add("a few peaks", ValuePattern::kPeaked, has(RowKind::kPeaked));
  return conditions;
}

Conditions IndexConditions(Op op) {
  if (!UsageOf(op).has_index_patterns) return {};
  Conditions conditions;
  const auto add = [&](const char* name, IndexPattern pattern) {
    conditions.push_back({name, "indices", [=](Pins& pins) { pins.indices = Pins::Of(pattern); },
                          [=](Facts& facts) { return facts.HasIndices(pattern); }});
  };
  add("sorted indices", IndexPattern::kSorted);
  add("skewed indices", IndexPattern::kSkewed);
  return conditions;
}

Conditions FormConditions(Op op) {
  Conditions conditions;
  const auto add = [&](const char* name, const Sizes& sizes, int rank,
                       bool (*holds)(const Sizes&)) {
    const auto pin = [=](Pins& pins) {
      pins.SetSizes(sizes);
      pins.rank = pins.rank != 0 ? pins.rank : Pins::Of(rank);
    };
    conditions.push_back(
        {name, Cat(kFormKey), pin, [=](Facts& facts) { return holds(facts.sizes()); }});
  };
  if (UsageOf(op).counted == Counted::kChannels) {
    add("narrow planes", {2, 9, 7, 3}, 4,
        [](const Sizes& s) { return s.inner > 1 && s.inner < 16; });
    add("round extents", {2, 32, 32, 32}, 4,
        [](const Sizes& s) { return s.inner % 32 == 0 && s.count % 32 == 0; });
    return conditions;
  }
  add("one row", {1, 1029, 1, 131}, 1,
      [](const Sizes& s) { return s.outer * s.inner == 1 && s.length > 1; });
  add("a leading axis", {1, 37, 131, 19}, 2,
      [](const Sizes& s) { return s.outer == 1 && s.inner > 1; });
  add("round extents", {64, 1024, 1, 8}, 2,
      [](const Sizes& s) { return s.length % 64 == 0 && s.outer * s.inner % 8 == 0; });
  add("short rows", {259, 7, 1, 3}, 2,
      [](const Sizes& s) { return s.length > 1 && s.length < 8 && s.outer * s.inner > 1; });
  add("a long middle axis", {3, 1100, 6, 5}, 3,
      [](const Sizes& s) { return s.outer > 1 && s.length > 1024 && s.inner > 1; });
  add("a length of 1", {19, 1, 1, 1}, 2,
      [](const Sizes& s) { return s.length == 1 && s.outer * s.inner > 1; });
  if (UsageOf(op).counted == Counted::kIndices)
    add("one index", {5, 37, 8, 1}, 3, [](const Sizes& s) { return s.count == 1 && s.length > 1; });
  return conditions;
}

Conditions FollowUpConditions() {
  Conditions conditions;
  for (const Change change : EnumSet<Change>::All()) {
    conditions.push_back({Cat("a change of ", change, " since the call before"), "follow-up",
                          [=](Pins& pins) {
                            pins.follow_up = Pins::Of(change);
                            // A cache is likelier to be wrong for a call that has grown.
                            pins.swapped = change == Change::kExtent ? 1 : 0;
                          },
                          [=](Facts& facts) { return facts.change() == change; }});
  }
  return conditions;
}

Condition ShapeCondition(const Domain& domain, size_t place) {
  const Dims shape = domain.shapes[place];
  const auto pin = [=](Pins& pins) {
    pins.shape = static_cast<uint16_t>(place + 1);
    const int64_t length = shape.empty() ? 1 : std::max<int64_t>(shape.back(), 1);
    pins.SetSizes({std::max<int64_t>(ElementCount(shape) / length, 1), length, 1,
                   pins.GetSizes().value_or(Sizes{}).count});
  };
  return {Cat("shape ", shape),
          Cat(kSizesKey),
          pin,
          [=](Facts& facts) { return DataShape(facts.call()) == shape; },
          domain.Declares("shapes"),
          true,
          shape.Has(0)};
}

Condition TraitCondition(Trait trait) {
  return {.name = Cat(trait),
          .key = Cat(kTraitKey),
          .pin = [](Pins&) {},
          .holds = [=](Facts& facts) { return facts.traits().Has(trait); },
          .refusable = trait == Trait::kEmpty || trait == Trait::kOutOfRange};
}

std::vector<std::pair<std::string_view, const Numbers*>> LimitedNumbers(const Domain& domain) {
  std::vector<std::pair<std::string_view, const Numbers*>> limited{{"length", &domain.length},
                                                                   {"rows", &domain.rows}};
  for (const AttrLimit& limit : domain.attrs)
    limited.emplace_back(Name(limit.name), &limit.numbers);
  std::erase_if(limited, [](const auto& each) { return !each.second->declared(); });
  return limited;
}

int64_t NumberOf(const Case& c, std::string_view key) {
  if (key != "length" && key != "rows") return *c.attrs.Find<int64_t>(AttrNamed(key));
  const Extents extents = *WorkedExtents(c);
  return key == "length" ? extents.length : extents.rows;
}

Condition NumberCondition(const Domain& domain, Op op, std::string_view key, int64_t number) {
  const Numbers& numbers = NumbersOf(domain, key);
  const auto pin = [=, place = static_cast<uint64_t>(numbers.CountUpTo(number))](Pins& pins) {
    if (key == "length" || key == "rows") {
      (key == "length" ? pins.length : pins.rows) = place;
    } else {
      pins.attrs.at(Info(op).attrs.PlaceOf(AttrNamed(key))) = static_cast<uint32_t>(place);
    }
    std::optional<Sizes> sizes = pins.GetSizes();
    if (!sizes) return;
    if (key == "length") sizes->length = number;
    if (key == "rows") sizes = {number, sizes->length, 1, sizes->count};
    if (key == Name(Attr::kK))
      sizes = {sizes->outer, std::max(sizes->length, 2 * number + 3), sizes->inner, number};
    pins.SetSizes(*sizes);
  };
  const bool extent = key == "length" || key == "rows";
  return {Cat(key, extent ? " " : " = ", number),
          Cat(key),
          pin,
          [=](Facts& facts) { return NumberOf(facts.call(), key) == number; },
          domain.Declares(key),
          domain.Declares(key) && Listed(numbers, number),
          number == 0};
}

Conditions NumberConditions(const Domain& domain, Op op, std::string_view key) {
  const Numbers& numbers = NumbersOf(domain, key);
  if (!numbers.declared()) return {};
  std::vector<int64_t> members = numbers.Ends();
  if (numbers.size() <= kFewNumbers) members.clear();
  for (int64_t place = 1; numbers.size() <= kFewNumbers && place <= numbers.size(); ++place)
    members.push_back(numbers.Nth(place));
  Conditions conditions;
  for (const int64_t number : members)
    conditions.push_back(NumberCondition(domain, op, key, number));
  return conditions;
}

}  // namespace tiebreak
