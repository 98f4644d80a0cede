#include "fuzz/generate/recipe.h"

#include <algorithm>

#include "fuzz/generate/common/context.h"
#include "fuzz/generate/common/row_patterns.h"

namespace tiebreak {
namespace {

constexpr int64_t kMostSearchRoom = int64_t{1} << 17;
constexpr int64_t kWideRoom = 80'000;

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

Decoded DecodeWithin(const Recipe& recipe, const Scope& scope, int64_t most) {
  const uint64_t digest = recipe.Digest();
  const Op op = scope.ops.Has(recipe.NamedOp()) ? recipe.NamedOp() : scope.ops.Nth(digest);
  const auto section = [&](size_t number, bool anew) {
    if (anew) return Draw(Hash(digest, number, recipe.take));
    const auto rest =
        recipe.input().subspan(std::min(recipe.size, 1 + number * Recipe::kSectionBytes));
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
  if (recipe.pattern) return generate::PatternRow(op, in.dtype, recipe.length, *recipe.pattern);
  const Family family = Info(op).family;
  const bool counts = (family == Family::kGather && op != Op::kFlip) ||
                      family == Family::kScatter || op == Op::kRavel || op == Op::kUnravel;
  const bool to_indices = counts && recipe.length <= generate::kMostIndices && in.attrs.OneIn(2);
  (to_indices ? in.count : in.length) = std::min(recipe.length, in.room);

  // In the order of `Family`.
  static constexpr std::array kRecipes{generate::ReduceRecipe,  generate::GatherRecipe,
                                       generate::OffsetsRecipe, generate::ScatterRecipe,
                                       generate::PoolRecipe,    generate::LossRecipe};
  const bool malform = in.attrs.OneIn(48) && scope.abilities.checks_calls && recipe.length == 0;
  Decoded decoded = kRecipes[static_cast<size_t>(family)](in);
  if (malform) generate::Malform(in.attrs, decoded.call);
  return decoded;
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

uint64_t Recipe::Digest() const {
  uint64_t digest = size;
  for (const uint8_t byte : input()) digest = (digest ^ byte) * 0x100000001b3;
  return Mix(digest);
}

Decoded Decode(const Recipe& recipe, const Scope& scope) {
  // Padding and index tuples can take an operand past the room that it was drawn for.
  for (int64_t most = scope.max_elements;; most /= 2) {
    Decoded decoded = DecodeWithin(recipe, scope, most);
    const auto fits = [&](const Tensor& input) { return input.size() <= scope.max_elements; };
    if (most == 1 || std::ranges::all_of(decoded.call.inputs, fits)) return decoded;
  }
}

}  // namespace tiebreak
