// A plan's obligations come roughly in this order, so that a short run gets the likeliest:
//
// 1. Each type, in a call whose rows hold every pattern of values.
// 2. Single conditions: each attribute value, index type, rank, axis, layout and kind of value.
// 3. The declared shapes, lengths and rows, the ends of their ranges, and the four corners.
// 4. Batches with several large extents, and then a call that differs from the last in one thing.
// 5. The shapes of models.
// 6. Pairs of conditions, and a batch with each.
// 7. The largest calls: each extent in turn past 2^16, 2^22 and 2^24, with the answer beyond that.
//
// Most batches are 3 past a power of two, so that every tile leaves a remainder.
#include "fuzz/plan/plan.h"

#include <algorithm>
#include <map>

#include "fuzz/generate/families.h"
#include "fuzz/plan/large_calls.h"

namespace tiebreak {
namespace {

// A costly condition is tried in this many types only, the usual ones.
constexpr size_t kFewTypes = 3;
// The draws, and the elements in them, that may be spent on finding a call with some condition.
constexpr int kLeastProbes = 4;
constexpr int kProbes = 40;
constexpr int64_t kProbedElements = 1 << 21;
constexpr int kTraitSample = 240;
constexpr int64_t kSampleRoom = 512;

std::vector<size_t> operator+(std::vector<size_t> head, const std::vector<size_t>& tail) {
  head.insert(head.end(), tail.begin(), tail.end());
  return head;
}

std::vector<size_t> First(std::vector<size_t> places, size_t count) {
  places.resize(std::min(places.size(), count));
  return places;
}

}  // namespace

Plan::Plan(const Scope& scope, Op op, bool huge)
    : op_(op), range_(scope, op), few_shapes_(scope.abilities.compiles == Compiles::kPerShape) {
  const Domain& domain = scope.abilities[op];
  const Usage& usage = range_.usage();
  const Places types = KeepPossible(scope, TypeConditions(domain, op));
  const Places listed = KeepPossible(scope, AttrConditions(domain, op));
  const Places index_types = KeepPossible(scope, IndexTypeConditions(domain, op));
  const Places attrs = listed + index_types +
                       KeepPossible(scope, LastOperandConditions(domain, op, (*scope.profile)[op]));
  const Places forms = KeepPossible(scope, FormConditions(op));
  const Places ranks = KeepPossible(scope, RankAndAxisConditions(domain, op));
  const Places layouts = KeepPossible(scope, LayoutConditions(domain, op));
  const Places values = KeepPossible(scope, ValueConditions(domain, op));
  const Places indices = KeepPossible(scope, IndexConditions(op));
  const Places changes = KeepPossible(scope, FollowUpConditions());
  const Places declared_sizes = KeepDeclaredSizes(scope);
  const Places few_types = First(types, kFewTypes);
  const Places sized_types = few_shapes_ ? few_types : types;
  const Places batches = KeepSizes(Batches(range_));
  const Places batch = First(batches, 1);
  const Places round = KeepSizes(RoundBatches(range_));
  const Places models = KeepSizes(Models(range_));
  const Places commonest = First(models, 1);
  const Places past_16 = KeepThresholds(16);
  const Places past_22 = KeepThresholds(22);
  const Places past_24 = KeepThresholds(24);
  const auto along_length = [&](Places places) {
    std::erase_if(places, [&](size_t i) { return !conditions_[i].name.starts_with("length"); });
    return places;
  };
  const Places patterns = (usage.has_value_patterns ? values : Places{}) + indices;
  const bool cheap = usage.cost.element <= Usage::Cost{}.element;
  // Every type, where that makes no more shapes than a kernel can be asked to compile for.
  const Places many_types = few_shapes_ ? Places{} : types;

  AddEach(types);
  AddEach(attrs + layouts + ranks + values + indices);
  AddEach(forms);
  AddEach(KeepTraits(scope));
  AddEach(declared_sizes, true);
  AddCorners(scope);
  AddEach(batches + round + past_16);
  AddPairs(batch, patterns + changes);
  AddPairs(commonest, few_types + indices);
  AddPairs(along_length(cheap ? past_22 : past_16), sized_types);
  AddPairs(batch, layouts);
  AddEach(models);
  AddEach(along_length(past_24));
  AddPairs(along_length(past_24), domain.kernel_per_type ? types : Places{});
  AddPairs(types, values);
  AddPairs(types + attrs, attrs);
  AddPairs(forms, attrs + layouts + changes);
  AddPairs(many_types, forms + layouts + indices);
  AddPairs(attrs, layouts + values + indices);
  AddPairs(cheap ? along_length(past_16) + batch : batch, sized_types);
  AddPairs(batches, layouts + changes + attrs + few_types + indices);
  AddPairs(declared_sizes + round, few_shapes_ ? Places{} : few_types);
  AddEach(past_22);
  AddEach(KeepSizes(Largest(range_)));
  AddEach(past_24);
  AddVastRows(scope, types, huge);
  RequireInput(obligations_.size() <= kMostObligations, "the values listed for ", op,
               " make more than ", kMostObligations, " pairs; give ranges instead");
}

size_t Plan::PlaceOf(const std::string& name) const {
  return std::ranges::find(conditions_, name, &Condition::name) - conditions_.begin();
}

Plan::Places Plan::Keep(Conditions conditions) {
  Places places;
  for (Condition& condition : conditions) {
    if (condition.name.empty() || PlaceOf(condition.name) < conditions_.size()) continue;
    places.push_back(conditions_.size());
    conditions_.push_back(std::move(condition));
  }
  return places;
}

// Those that some valid call has, each with a witness.
Plan::Places Plan::KeepPossible(const Scope& scope, Conditions conditions) {
  Places places = Keep(std::move(conditions));
  std::erase_if(places, [&](size_t place) {
    Condition& condition = conditions_[place];
    // To refuse a declaration takes more proof than to leave something out of the plan.
    const int64_t effort = condition.listed ? 16 : 1;
    int64_t elements = 0;
    for (int attempt = 0; !condition.witness && attempt < effort * kProbes &&
                          (attempt < kLeastProbes || elements < effort * kProbedElements);
         ++attempt) {
      Recipe recipe = Aim({place}, attempt + 1, Draw(Hash(place, attempt)));
      Pins pins = *recipe.pins();
      if (condition.key != kSizesKey && condition.key != kFormKey && pins.length + pins.rows == 0 &&
          attempt < kProbes / 2)
        pins.SetRoom(kSampleRoom);
      recipe = recipe.With(pins);
      const Decoded decoded = Decode(recipe, scope);
      const Judge judge(decoded.call, *scope.profile);
      Facts facts(recipe, decoded, judge, scope);
      if (MetBy({{place}}, facts)) condition.witness = recipe;
      elements += decoded.call.ElementTotal();
    }
    RequireInput(condition.witness || !condition.listed, "no valid call of ", op_,
                 " within its limits has ", condition.name);
    return !condition.witness;
  });
  return places;
}

Plan::Places Plan::KeepSizes(const std::vector<Sizes>& list) {
  Conditions conditions;
  for (const Sizes& sizes : list) conditions.push_back(range_.AtLeast(sizes));
  return Keep(std::move(conditions));
}

Plan::Places Plan::KeepThresholds(int power) {
  Conditions conditions;
  for (const Sizes::Extent extent :
       {Sizes::kLength, Sizes::kOuter, Sizes::kInner, Sizes::kCounted}) {
    // A k is no extent of an operand, and one in the millions makes the call a sort.
    if (extent == Sizes::kCounted && range_.usage().counted == Counted::kChosen && power > 16)
      continue;
    const std::optional<Sizes> sizes = range_.Past(extent, int64_t{1} << power);
    if (!sizes) continue;
    Condition condition = range_.Beyond(extent, power, *sizes);
    if (range_.Fits(*sizes)) {
      conditions.push_back(std::move(condition));
    } else {
      past_limit_.push_back(condition.name);
    }
    if (extent == Sizes::kLength && power == 24 && range_.usage().vast) {
      if (std::optional<Condition> whole = range_.BeyondInVectors(power, *sizes))
        conditions.push_back(std::move(*whole));
    }
  }
  return Keep(std::move(conditions));
}

Plan::Places Plan::KeepDeclaredSizes(const Scope& scope) {
  const Domain& domain = scope.abilities[op_];
  Conditions listed;
  Conditions ends;
  const auto sort = [&](Condition condition, bool fits) {
    if (!fits) return declared_past_limit_.push_back(condition.name);
    (condition.listed ? listed : ends).push_back(std::move(condition));
  };
  for (size_t i = 0; i < domain.shapes.size(); ++i) {
    RequireInput(ElementCount(domain.shapes[i]) <= scope.abilities.max_elements, "the shape ",
                 domain.shapes[i], " is past the kernel's own max_elements");
    sort(ShapeCondition(domain, i), scope.Admits(domain.shapes[i]));
  }
  for (const std::string_view key : {"length", "rows"}) {
    for (Condition& condition : NumberConditions(domain, op_, key)) {
      Pins pins;
      condition.pin(pins);
      const bool fits = range_.Fits({domain.rows.Nth(static_cast<int64_t>(pins.rows)),
                                     domain.length.Nth(static_cast<int64_t>(pins.length))});
      sort(std::move(condition), fits);
    }
  }
  const Places possible = KeepPossible(scope, std::move(listed));
  return possible + Keep(std::move(ends));
}

// Whatever is unusual in a sample of small calls: a dilation, several axes, an index out of range.
Plan::Places Plan::KeepTraits(const Scope& scope) {
  using enum Trait;
  // Other conditions stand for these.
  const Traits covered{kNaN,       kTie,    kStrided,  kMisaligned, kPageEnd,
                       kIndexType, kMatrix, kManyAxes, kMalformed};
  std::map<Trait, std::pair<int64_t, Recipe>> witnesses;
  Pins pins;
  pins.SetRoom(kSampleRoom);
  for (int64_t i = 0, work = 0; i < kTraitSample && work < 4 * kTraitSample * kSampleRoom; ++i) {
    const Recipe recipe = Recipe::Random(op_, Draw(Hash(i))).With(pins);
    const Decoded decoded = Decode(recipe, scope);
    const Judge judge(decoded.call, *scope.profile);
    Facts facts(recipe, decoded, judge, scope);
    const int64_t size = decoded.call.ElementTotal() + 1;
    work += size;
    for (const Trait trait : facts.runnable() ? facts.traits() - covered : Traits{}) {
      if ((facts.answerable() || TraitCondition(trait).refusable) && size > witnesses[trait].first)
        witnesses[trait] = {size, recipe};
    }
  }
  Conditions conditions;
  for (const auto& [trait, witness] : witnesses)
    conditions.emplace_back(TraitCondition(trait)).witness = witness.second;
  return Keep(std::move(conditions));
}

// The least and the greatest of the declared lengths, with those of the rows.
void Plan::AddCorners(const Scope& scope) {
  const Domain& domain = scope.abilities[op_];
  if (!domain.length.declared() || !domain.rows.declared()) return;
  ++stage_;
  const auto place_of = [&](std::string_view key, int64_t number) {
    return PlaceOf(NumberCondition(domain, op_, key, number).name);
  };
  for (const int64_t length : {domain.length.least(), domain.length.most()}) {
    for (const int64_t rows : {domain.rows.least(), domain.rows.most()}) {
      const Places corner{place_of("length", length), place_of("rows", rows)};
      if (std::ranges::max(corner) == conditions_.size() ||
          std::ranges::count(declared_past_limit_, NameOf({corner})) > 0)
        continue;
      if (range_.Fits({rows, length})) {
        Add(corner, true);
      } else {
        declared_past_limit_.push_back(NameOf({corner}));
      }
    }
  }
}

// The lengths that a raised limit on elements lets in.
void Plan::AddVastRows(const Scope& scope, const Places& types, bool huge) {
  if (!range_.usage().vast) return;
  const auto past = [&](int power) {
    const std::optional<Sizes> sizes = range_.Past(Sizes::kLength, int64_t{1} << power);
    if (!sizes || !range_.Fits(*sizes)) return conditions_.size();
    const Condition condition = range_.Beyond(Sizes::kLength, power, *sizes);
    Keep({condition});
    return PlaceOf(condition.name);
  };
  for (int power = BitWidth(kDefaultMaxElements); int64_t{1} << power < kLongestWithoutHuge;
       ++power) {
    if (const size_t place = past(power); place < conditions_.size()) AddEach({place});
  }
  if (scope.max_elements > kDefaultMaxElements)
    AddEach(KeepSizes({range_.Fitted({1, std::min(scope.max_elements, kLongestWithoutHuge)})}));
  const std::vector<DType> dtypes = UsualTypes(ValueTypes(scope.abilities, op_));
  for (size_t i = 0; huge && i < types.size(); ++i) {
    for (const int bytes_power : {31, 32}) {
      const int power = bytes_power - BitWidth(SizeOf(dtypes[i]) - 1);
      if (const size_t place = past(power); place < conditions_.size())
        AddPairs({place}, {types[i]});
    }
  }
}

void Plan::Add(Places conditions, bool owed) {
  if (obligations_.size() > kMostObligations ||
      std::ranges::count(obligations_, conditions, &Obligation::conditions) > 0)
    return;
  Obligation& added = obligations_.emplace_back(Obligation{std::move(conditions), stage_});
  const Sizes sizes = Aim(added.conditions, 0, Draw(0)).pins()->GetSizes().value_or(Sizes{});
  added.seconds = range_.usage().SecondsAt(sizes);
  added.sized = owed || conditions_[added.conditions.front()].key == kSizesKey;
  added.owed = owed;
}

void Plan::AddEach(const Places& places, bool owed) {
  ++stage_;
  for (const size_t place : places) Add({place}, owed);
}

void Plan::AddPairs(const Places& firsts, const Places& seconds) {
  ++stage_;
  const auto alone = [&](size_t place, const Places& among) {
    return std::ranges::count(among, conditions_[place].key,
                              [&](size_t i) { return conditions_[i].key; }) == 1;
  };
  for (const size_t second : seconds) {
    // Every call has the only value of an attribute, so its pairs need no names of their own.
    if (conditions_[second].declared && alone(second, seconds)) continue;
    for (const size_t first : firsts) {
      const bool repeated = first > second && std::ranges::count(seconds, first) > 0;
      if (conditions_[first].key != conditions_[second].key && !repeated &&
          conditions_[first].types.HasAny(conditions_[second].types))
        Add({first, second});
    }
  }
}

void Plan::Require(Condition condition) { AddEach(Keep({std::move(condition)})); }

std::string Plan::NameOf(const Obligation& obligation) const {
  std::vector<std::string_view> names;
  names.reserve(obligation.conditions.size());
  for (const size_t place : obligation.conditions) names.emplace_back(conditions_[place].name);
  return Join(names, " with ");
}

bool Plan::Declared(const Obligation& obligation) const {
  return std::ranges::all_of(obligation.conditions,
                             [&](size_t i) { return conditions_[i].declared; });
}

bool Plan::MetBy(const Obligation& obligation, Facts& facts) const {
  const bool refusable = std::ranges::any_of(obligation.conditions,
                                             [&](size_t i) { return conditions_[i].refusable; });
  const bool alone = obligation.conditions.size() == 1;
  return (facts.answerable() || (refusable && alone && facts.runnable())) &&
         std::ranges::all_of(obligation.conditions,
                             [&](size_t i) { return conditions_[i].holds(facts); });
}

}  // namespace tiebreak
