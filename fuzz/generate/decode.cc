#include "fuzz/generate/decode.h"

#include <algorithm>

#include "fuzz/generate/common/allowed_values.h"
#include "fuzz/generate/common/layouts.h"
#include "fuzz/generate/common/malformed.h"
#include "fuzz/generate/families.h"
#include "fuzz/generate/follow_up.h"
#include "fuzz/shrink/elements.h"
#include "properties/judged_domain.h"

namespace tiebreak {
namespace {

constexpr int64_t kMostUnpinnedRoom = int64_t{1} << 17;
constexpr int kMostDraws = 48;
constexpr int kMostPinnedDraws = 6;

// The chance of twice the room is half as great, so each order of size gets an equal share of time.
int64_t UnpinnedRoom(uint64_t seed, const Abilities& target) {
  const int64_t least = target.interpreted ? 2048 : 96;
  return kMostUnpinnedRoom / (1 + static_cast<int64_t>(seed % (kMostUnpinnedRoom / least)));
}

Numbers Only(int64_t number) { return Numbers({{number, number}}); }

// The part of the domain that the pins leave. Throws InputError if that is none.
Domain Narrowed(Domain domain, Op op, const Pins& pins, int64_t room) {
  const std::optional<int64_t> rank = Pins::Fixed(pins.rank, kMaxRank + 1);
  if (rank && domain.rank.Has(*rank)) domain.rank = Only(*rank);
  const std::optional<int64_t> index_rank = Pins::Fixed(pins.index_rank, kMaxRank + 1);
  if (index_rank && domain.index_rank.declared() && domain.index_rank.Has(*index_rank))
    domain.index_rank = Only(*index_rank);
  if (!domain.all_operands) domain.all_operands = Pins::Fixed<bool>(pins.all_operands, 2);
  const std::optional<int64_t> axis = Pins::Fixed(pins.axis, 2 * kMaxRank);
  if (axis && domain.axis.declared() && domain.axis.Has(*axis - kMaxRank))
    domain.axis = Only(*axis - kMaxRank);
  const auto narrow = [&](Numbers& numbers, uint64_t pin) {
    const std::optional<int64_t> place = Pins::Fixed(pin, numbers.size());
    if (place && numbers.declared())
      numbers = Only(numbers.RoundDown(std::min(numbers.Nth(*place + 1), room)));
  };
  narrow(domain.length, pins.length);
  narrow(domain.rows, pins.rows);
  for (const Attr attr : Info(op).attrs) {
    const auto i = static_cast<size_t>(Info(op).attrs.PlaceOf(attr));
    std::optional<AttrLimit> values =
        pins.attrs.at(i) != 0 ? ValuesOf(domain, op, attr) : std::nullopt;
    const auto place = values ? Pins::Fixed(pins.attrs[i], values->size()) : std::nullopt;
    if (!place) continue;
    if (values->numbers.declared()) {
      narrow(values->numbers, pins.attrs[i]);
    } else {
      values->choices = {Attrs(values->choices[*place])};
    }
    std::erase_if(domain.attrs, [&](const AttrLimit& limit) { return limit.name == attr; });
    domain.attrs.push_back(*values);
  }
  FitLengthToK(domain);
  return domain;
}

void DrawTypes(generate::Context& in, const Pins& pins) {
  using enum DType;
  const DTypes types = ValueTypes(in.domain, in.op);
  // The commonest types have the most special paths.
  const DTypes common = types & DTypes{kF32, kF64, kI32, kI64};
  in.dtype = in.attrs.Pick(in.attrs.OneIn(4) && !common.empty() ? common : types);
  const DType usual = in.attrs.Pick({kI64, kI64, kI32});
  const DType any = in.attrs.Pick(in.domain.index_types);
  const bool wide = !in.attrs.OneIn(4) || in.workload || in.shape;
  const DTypes wide_types = in.domain.index_types & kUsualIndexTypes;
  in.index_dtype = !wide || wide_types.empty()          ? any
                   : !wide_types.Has(usual)             ? *wide_types.begin()
                   : in.plain() && wide_types.Has(kI64) ? kI64
                                                        : usual;
  if (in.plain()) in.dtype = UsualTypes(types).front();
  const auto pin = [](uint8_t choice, DTypes allowed, DType& dtype) {
    const std::optional<DType> fixed = Pins::Fixed<DType>(choice, kDTypeCount);
    if (fixed && allowed.Has(*fixed)) dtype = *fixed;
  };
  pin(pins.type, types, in.dtype);
  pin(pins.index_type, in.domain.index_types, in.index_dtype);
}

// Whether the last operand comes, and in which type. Other operators draw nothing here.
void DrawLastOperand(generate::Context& in, const Pins& pins) {
  const Operand& last = Info(in.op).operands.back();
  const bool usually = last.presence == Presence::kUsual;
  if (last.presence != Presence::kAlways)
    in.all_operands =
        in.domain.all_operands.value_or(in.Unusual(in.attrs, usually ? 3 : 2) != usually);
  in.own_dtype = UsualType(last, in.dtype);
  const DTypes own = DefinedOwnTypes(in.domain, in.op, in.rules);
  if (own.empty()) return;
  const std::optional<DType> pinned = Pins::Fixed<DType>(pins.own_type, kDTypeCount);
  if (!in.domain.usual_type || in.Unusual(in.attrs, 4)) in.own_dtype = in.attrs.Pick(own);
  if (pinned && own.Has(*pinned)) in.own_dtype = *pinned;
}

// With its longest extents halved until it has no more than `most` elements.
std::optional<Workload> WorkloadOf(const Pins& pins, const Usage& usage, int64_t most) {
  std::optional<Sizes> sizes = pins.GetSizes();
  if (!sizes) return std::nullopt;
  if (usage.counted == Counted::kNothing) sizes->count = 1;
  while (usage.ElementsAt(*sizes) > static_cast<double>(most)) {
    int64_t& longest =
        (*sizes)[std::ranges::max(Sizes::kExtents, {}, [&](size_t i) { return (*sizes)[i]; })];
    longest /= 2;
  }
  return Workload{
      *sizes,
      Pins::Fixed<ValuePattern>(pins.values, kValuePatternCount).value_or(ValuePattern::kMixed),
      Pins::Fixed<IndexPattern>(pins.indices, kIndexPatternCount).value_or(IndexPattern::kUniform),
      pins.cycled % 2 == 1, pins.plain % 2 == 1};
}

// Draws the cases of one operator, from a domain that any pins have narrowed.
struct Drawer {
  // Each choice keeps to its own limit. Where they do not go together, all are drawn again.
  std::optional<Case> Inside(const Recipe& recipe, int draws, std::string& obstacle) const {
    for (int redraw = 0; redraw < draws; ++redraw) {
      try {
        Case c =
            Fitting(redraw == 0 ? recipe : Recipe::Random(op, Draw(Hash(recipe.Digest(), redraw))));
        const std::optional<std::string> outside = Outside(domain, c);
        if (!outside) return c;
        obstacle = *outside;
      } catch (const InvalidCase& error) {
        obstacle = error.what();
      }
    }
    return std::nullopt;
  }

  // Padding and index tuples can take an operand past the room that it was drawn for.
  Case Fitting(const Recipe& recipe) const {
    const int64_t limit =
        std::max({scope.max_elements, domain.LeastElements(), shape ? ElementCount(*shape) : 0});
    for (int64_t most = limit;; most /= 2) {
      Case c = Within(recipe, most);
      const auto fits = [&](const Tensor& input) { return input.size() <= limit; };
      if (most == 1 || std::ranges::all_of(c.inputs, fits)) return c;
    }
  }

  Case Within(const Recipe& recipe, int64_t most) const {
    using enum Recipe::Section;
    generate::Context in{op,
                         domain,
                         (*scope.profile)[op],
                         recipe.DrawOf(kAttrs),
                         recipe.DrawOf(kExtents),
                         recipe.DrawOf(kLayouts),
                         recipe.DrawOf(kValues),
                         recipe.DrawOf(kIndices),
                         recipe.DrawOf(kUpdates)};
    const bool roomy = pins.room != UINT32_MAX || pins.GetSizes();
    in.most = most;
    in.room =
        std::min(most, roomy ? pins.Room() : UnpinnedRoom(Mix(recipe.Seed()), scope.abilities));
    in.limit = std::min(most, in.room + in.room / 8);
    in.workload = WorkloadOf(pins, UsageOf(op), in.room);
    in.shape = shape;
    if (const AttrLimit* const shapes = domain.Find(Attr::kShape); shapes != nullptr && !shape)
      in.shape = shapes->choices[in.extents.Below(shapes->size())].shape();
    in.avoided = RulesOutside(domain, in.rules);
    // Such a call is too costly to spend on a refusal.
    if (in.workload || shape) in.avoided = in.avoided | RulesOfInvalidCalls(in.rules);
    DrawTypes(in, pins);
    DrawLastOperand(in, pins);

    const Generator& family = GeneratorOf(op);
    const bool malform = in.attrs.OneIn(48) && scope.abilities.checks_calls && !roomy && !shape;
    Case c = family.Generate(in);
    for (const size_t i : OperandsIn(c, Role::kData)) generate::RestrictValues(domain, c.inputs[i]);
    generate::LayOut(in, pins, c);
    if (malform) generate::Malform(family, in.attrs, c);
    return c;
  }

  const Scope& scope;
  Op op;
  const Domain& domain;
  Pins pins;
  std::optional<Dims> shape;
};

// Nothing, if the pins do not go together.
std::optional<Case> DecodePinned(const Recipe& recipe, const Pins& pins, const Scope& scope,
                                 Op op) try {
  const std::vector<Dims>& shapes = scope.abilities[op].shapes;
  const std::optional<int64_t> place = Pins::Fixed(pins.shape, std::ssize(shapes));
  std::optional<Dims> shape;
  if (place && scope.Admits(shapes[*place]) && ElementCount(shapes[*place]) <= pins.Room())
    shape = shapes[*place];
  const int64_t room = std::min(pins.Room(), scope.max_elements);
  const Domain domain = Narrowed(scope.abilities[op], op, pins, room);
  if (static_cast<double>(domain.length.Over(1).least()) *
          static_cast<double>(domain.rows.Over(1).least()) >
      static_cast<double>(std::max(room, scope.abilities[op].LeastElements())))
    return std::nullopt;
  std::string obstacle;
  return Drawer{scope, op, domain, pins, shape}.Inside(recipe, kMostPinnedDraws, obstacle);
} catch (const InputError&) {
  return std::nullopt;
}

Case DecodeCall(const Recipe& recipe, const Scope& scope) {
  const Op op =
      scope.ops.Has(recipe.op()) ? recipe.op() : scope.ops.Nth(Hash(recipe.op(), recipe.Seed()));
  const std::optional<Pins> pins = recipe.pins();
  std::optional<Case> c = pins ? DecodePinned(recipe, *pins, scope, op) : std::nullopt;
  std::string obstacle;
  if (!c) c = Drawer{scope, op, scope.abilities[op]}.Inside(recipe, kMostDraws, obstacle);
  if (!c) Throw<InputError>("no call fits the limits of ", op, ": ", obstacle);
  return std::move(*c);
}

bool Valid(const Case& c) { return Judge(c, StrictProfile()).strict_answer().has_value(); }

}  // namespace

Scope::Scope(const Abilities& target, const Profile& promises, Ops wanted, int64_t element_limit)
    : abilities(target),
      profile(&promises),
      max_elements(std::min(element_limit, target.max_elements)),
      largest_shape(element_limit >= kDefaultMaxElements ? target.max_elements : max_elements) {
  for (Domain& domain : abilities.domains) domain = DrawnPart(domain);
  for (const Op op : wanted) ops.AddIf(!ValueTypes(target, op).empty(), op);
}

Decoded Decode(const Recipe& recipe, const Scope& scope) {
  Case first = DecodeCall(recipe, scope);
  const Pins pins = recipe.pins().value_or(Pins{});
  const std::optional<Change> change = ChangeIn(pins);
  if (!change || !Valid(first)) return {std::move(first)};
  const Draw draw(Hash(recipe.Seed(), pins.follow_up));
  const std::optional<Case> next = *change == Change::kValues
                                       ? DecodeCall(recipe.WithOtherValues(draw), scope)
                                       : FollowUp(first, *change, draw, scope);
  if (!next || !Valid(*next)) return {std::move(first)};
  return pins.swapped % 2 == 1 ? Decoded{first, next} : Decoded{*next, first};
}

Scenario ScenarioOf(const Recipe& recipe, const Scope& scope) {
  const Decoded decoded = Decode(recipe, scope);
  Scenario scenario{decoded.call};
  if (decoded.before) scenario.before = {*decoded.before};
  return scenario;
}

}  // namespace tiebreak
