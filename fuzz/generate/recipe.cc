#include "fuzz/generate/recipe.h"

#include <algorithm>
#include <cstring>

#include "fuzz/generate/common/limited.h"
#include "fuzz/generate/common/malformed.h"
#include "fuzz/generate/families.h"
#include "properties/judged_limits.h"

namespace tiebreak {
namespace {

constexpr uint8_t kLaterOp = 255;
constexpr int64_t kMostSearchRoom = int64_t{1} << 17;
constexpr int64_t kWideRoom = 80'000;
constexpr int kMostDraws = 48;

// The chance of twice the room is half as great, so each order of size gets an equal share of time.
// It hangs on the digest, not on a byte, or the corpus would drift to large and slow cases.
int64_t SearchRoom(uint64_t digest, const Abilities& target) {
  const int64_t least = target.interpreted ? 2048 : 96;
  return kMostSearchRoom / (1 + static_cast<int64_t>(digest % (kMostSearchRoom / least)));
}

// Room for a dictated length, with other axes beside it while that is cheap.
int64_t SweepRoom(int64_t length, uint64_t digest) {
  // Now and then enough for two or three long axes, which tiled kernels wait for.
  if (length <= kWideRoom / 16 && digest % 12 == 0) return kWideRoom;
  if (length <= 130) return 256 + 32 * length;
  return length * (length <= 9000 ? 12 : length <= 70'000 ? 6 : length <= 1'100'000 ? 3 : 1);
}

DType DrawType(Draw& draw, DTypes types) {
  // The commonest types have the most special paths.
  const DTypes common = types & DTypes{DType::kF32, DType::kF64, DType::kI32, DType::kI64};
  return draw.Pick(draw.OneIn(4) && !common.empty() ? common : types);
}

DType DrawIndexType(Draw& draw, DTypes types) {
  const DType usual = draw.Pick({DType::kI64, DType::kI64, DType::kI32});
  return !draw.OneIn(4) && types.Has(usual) ? usual : draw.Pick(types);
}

Op OpOf(const Recipe& recipe, const Scope& scope) {
  return scope.ops.Has(recipe.NamedOp()) ? recipe.NamedOp() : scope.ops.Nth(recipe.Digest());
}

void ApplyLimits(const Recipe& recipe, generate::Context& in) {
  in.avoided = RulesOutside(in.limits(), in.rules);
  if (const AttrLimit* const shapes = in.limits().Find("shape"))
    in.shape = shapes->choices[in.extents.Below(shapes->size())].shape();
  if (!recipe.boundary) return;
  // A boundary may get only one call, which must be a valid one.
  in.boundary = &in.limits().boundaries[*recipe.boundary];
  in.avoided = in.avoided | RulesOfInvalidCalls(in.rules);
  if (in.boundary->shape) in.shape = in.boundary->shape;
  const DTypes wide = in.support.index_types & kUsualIndexTypes;
  if (!wide.empty()) in.index_dtype = in.attrs.Pick(wide);
}

// A `redraw` above 0 makes every choice anew.
Decoded DecodeWithin(const Recipe& recipe, const Scope& scope, int64_t most, int redraw) {
  const uint64_t digest = redraw == 0 ? recipe.Digest() : Hash(recipe.Digest(), redraw);
  const Op op = OpOf(recipe, scope);
  const auto sections = redraw == 0 ? recipe.sections() : std::span<const uint8_t>();
  const auto section = [&](size_t number, bool anew) {
    if (anew) return Draw(Hash(digest, number, recipe.take));
    const auto rest = sections.subspan(std::min(sections.size(), number * Recipe::kSectionBytes));
    return Draw(Hash(digest, number), rest.first(std::min(rest.size(), Recipe::kSectionBytes)));
  };
  const bool retake = recipe.take > 0;
  const bool reshape = scope.abilities.compiles == Compiles::kNever
                           ? recipe.take % 4 == 3
                           : scope.abilities.compiles == Compiles::kPerGraph && retake;
  generate::Context in{op,
                       scope.abilities[op],
                       (*scope.profile)[op],
                       section(0, false),
                       section(1, reshape),
                       section(2, false),
                       section(3, retake),
                       section(4, retake),
                       section(5, retake)};
  in.dtype = recipe.dtype.value_or(DrawType(in.attrs, ValueTypes(scope.abilities, op)));
  in.index_dtype = DrawIndexType(in.attrs, in.support.index_types);
  in.room = std::min(most, recipe.length > 0 ? SweepRoom(recipe.length, Mix(digest))
                                             : SearchRoom(Mix(digest), scope.abilities));
  in.limit = std::min(most, in.room + in.room / 8);
  in.most = most;
  in.pattern = recipe.pattern;
  if (in.limits().declared()) ApplyLimits(recipe, in);
  const Generator& family = GeneratorOf(op);
  const bool to_indices = family.CountsIndices(op) && !recipe.boundary && !recipe.pattern &&
                          recipe.length <= generate::kMostIndices && in.attrs.OneIn(2);
  (to_indices ? in.count : in.length) = std::min(recipe.length, in.room);

  const bool malform = in.attrs.OneIn(48) && scope.abilities.checks_calls && recipe.length == 0;
  Decoded decoded = family.Generate(in);
  if (malform) generate::Malform(family, in.attrs, decoded.call);
  if (in.limits().declared()) generate::RestrictOperands(in, decoded);
  return decoded;
}

Decoded DecodeToFit(const Recipe& recipe, const Scope& scope, int64_t max_elements, int redraw) {
  // Padding and index tuples can take an operand past the room that it was drawn for.
  for (int64_t most = max_elements;; most /= 2) {
    Decoded decoded = DecodeWithin(recipe, scope, most, redraw);
    const auto fits = [&](const Tensor& input) { return input.size() <= max_elements; };
    if (most == 1 || std::ranges::all_of(decoded.call.inputs, fits)) return decoded;
  }
}

// Each choice keeps to its own limit. Where they do not go together, all are drawn again.
Decoded DecodeWithinLimits(const Recipe& recipe, const Scope& scope, const Limits& limits) {
  const Boundary* const boundary = recipe.boundary ? &limits.boundaries[*recipe.boundary] : nullptr;
  const int64_t most = std::max(
      scope.max_elements, boundary != nullptr ? boundary->elements() : limits.LeastElements());
  std::optional<Decoded> decoded;
  std::string obstacle;
  for (int redraw = 0; redraw < kMostDraws; ++redraw) {
    try {
      decoded = DecodeToFit(recipe, scope, most, redraw);
      if (!Lacks(scope.abilities, decoded->call) &&
          (boundary == nullptr || Reaches(decoded->call, *boundary)))
        break;
    } catch (const InvalidCase& error) {
      obstacle = error.what();
    }
  }
  if (!decoded)
    Throw<InputError>("no call fits the limits of ", OpOf(recipe, scope), ": ", obstacle);
  return *decoded;
}

}  // namespace

Scope::Scope(const Abilities& target, const Profile& promises, Ops wanted, int64_t element_limit)
    : abilities(target),
      profile(&promises),
      max_elements(std::min(element_limit, target.max_elements)) {
  for (const Op op : wanted) ops.AddIf(!ValueTypes(target, op).empty(), op);
}

Recipe Recipe::Of(std::span<const uint8_t> input) {
  Recipe recipe;
  recipe.size = std::min(input.size(), kMaxBytes);
  std::ranges::copy(input.first(recipe.size), recipe.bytes.begin());
  return recipe;
}

Recipe Recipe::Random(Op op, Draw draw) {
  Recipe recipe{.size = kMaxBytes};
  for (size_t i = 1; i < recipe.size; i += sizeof(uint64_t)) {
    const uint64_t bits = draw.Bits();
    std::memcpy(&recipe.bytes[i], &bits, sizeof bits);
  }
  recipe.NameOp(op);
  return recipe;
}

Op Recipe::NamedOp() const {
  const bool later = bytes[0] == kLaterOp && bytes[1] >= kFormat1Ops.size() && bytes[1] < kOpCount;
  return static_cast<Op>(later ? bytes[1] : bytes[0] % kFormat1Ops.size());
}

void Recipe::NameOp(Op op) {
  size_t used = 0;
  if (!kFormat1Ops.Has(op)) bytes[used++] = kLaterOp;
  bytes[used++] = static_cast<uint8_t>(op);
  size = std::max(size, used);
}

std::span<const uint8_t> Recipe::sections() const {
  return input().subspan(std::min<size_t>(size, kFormat1Ops.Has(NamedOp()) ? 1 : 2));
}

uint64_t Recipe::Digest() const {
  uint64_t digest = size;
  for (const uint8_t byte : input()) digest = (digest ^ byte) * 0x100000001b3;
  return Mix(digest);
}

Decoded Decode(const Recipe& recipe, const Scope& scope) {
  const Limits& limits = scope.abilities[OpOf(recipe, scope)].limits;
  return limits.declared() ? DecodeWithinLimits(recipe, scope, limits)
                           : DecodeToFit(recipe, scope, scope.max_elements, 0);
}

}  // namespace tiebreak
