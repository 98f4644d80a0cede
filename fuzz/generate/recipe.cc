#include "fuzz/generate/recipe.h"

#include <algorithm>
#include <cstring>

namespace tiebreak {
namespace {

constexpr uint8_t kLeastOpenGate = 224;
constexpr int kSizeBits = 36;
// The last bytes of a section also seed its bulk choices, which no other byte of it reaches.
constexpr size_t kSaltBytes = 4;

constexpr size_t StartOf(Recipe::Section section) {
  return 1 + Recipe::kSeedBytes + static_cast<size_t>(section) * Recipe::kSectionBytes;
}

uint64_t HashOf(std::span<const uint8_t> bytes) {
  uint64_t digest = bytes.size();
  for (const uint8_t byte : bytes) digest = (digest ^ byte) * 0x100000001b3;
  return Mix(digest);
}

}  // namespace

void Pins::SetRoom(int64_t elements) {
  room = static_cast<uint32_t>((uint64_t{1} << BitWidth((elements - 1) / kLeastRoom)) - 1);
}

std::optional<Sizes> Pins::GetSizes() const {
  if (sizes == decltype(sizes){}) return std::nullopt;
  Sizes wanted;
  for (const size_t i : Sizes::kExtents) {
    const uint64_t number = sizes[i] % (uint64_t{1} << kSizeBits);
    wanted[i] = std::max<int64_t>(static_cast<int64_t>(number >> (sizes[i] >> 58)), 1);
  }
  return wanted;
}

void Pins::SetSizes(const Sizes& wanted) {
  for (const size_t i : Sizes::kExtents) sizes[i] = wanted[i];
}

Recipe Recipe::Of(std::span<const uint8_t> input) {
  Recipe recipe;
  recipe.size_ = std::min(input.size(), kMaxBytes);
  std::ranges::copy(input.first(recipe.size_), recipe.bytes_.begin());
  return recipe;
}

Recipe Recipe::Random(Op op, Draw draw) {
  Recipe recipe;
  recipe.Randomise(1, kPinsAt - 1, draw);
  return recipe.For(op);
}

void Recipe::Randomise(size_t first, size_t count, Draw& draw) {
  for (size_t done = 0; done < count; done += sizeof(uint64_t)) {
    const uint64_t bits = draw.Bits();
    std::memcpy(&bytes_[first + done], &bits, std::min(sizeof bits, count - done));
  }
  size_ = std::max(size_, first + count);
}

uint64_t Recipe::Digest() const { return HashOf(input()); }
uint64_t Recipe::Seed() const { return HashOf(std::span(bytes_).subspan(1, kSeedBytes)); }

Draw Recipe::DrawOf(Section section) const {
  const auto whole = std::span(bytes_).subspan(StartOf(section), kSectionBytes);
  const size_t given = std::min(size_ - std::min(size_, StartOf(section)), kSectionBytes);
  return Draw(Hash(Seed(), section, HashOf(whole.last(kSaltBytes))), whole.first(given));
}

std::optional<Pins> Recipe::pins() const {
  Pins pins;
  std::memcpy(static_cast<void*>(&pins), &bytes_[kPinsAt], sizeof pins);
  return pins.gate >= kLeastOpenGate ? std::optional(pins) : std::nullopt;
}

Recipe Recipe::For(Op op) const {
  Recipe named = *this;
  named.bytes_[0] = static_cast<uint8_t>(op);
  named.size_ = std::max<size_t>(size_, 1);
  return named;
}

Recipe Recipe::With(const Pins& pins) const {
  Recipe pinned = *this;
  std::memcpy(&pinned.bytes_[kPinsAt], &pins, sizeof pins);
  pinned.size_ = kMaxBytes;
  return pinned;
}

Recipe Recipe::Redrawn(Section section, Draw draw) const {
  Recipe redrawn = *this;
  redrawn.Randomise(StartOf(section), kSectionBytes, draw);
  return redrawn;
}

Recipe Recipe::WithOtherValues(Draw draw) const {
  using enum Section;
  return Redrawn(kValues, draw.Fork()).Redrawn(kIndices, draw.Fork()).Redrawn(kUpdates, draw);
}

Recipe Recipe::Mutated(Draw draw, Ops ops) const {
  Recipe mutated = For(!ops.Has(op()) || draw.OneIn(16) ? draw.Pick(ops) : op());
  if (mutated.size_ < kPinsAt) mutated.Randomise(mutated.size_, kPinsAt - mutated.size_, draw);
  enum Part : uint8_t { kSeed, kSection, kFewBytes, kAllPins, kOnePin };
  // The last two sections are for operands that not every operator has.
  const bool all = Info(mutated.op()).operands.size() > 1 || ConvertsIndices(mutated.op());
  const size_t start = StartOf(static_cast<Section>(draw.Below(all ? kSections : kSections - 2)));
  switch (draw.Weighted<Part>(
      {{kSeed, 3}, {kSection, 4}, {kFewBytes, 8}, {kAllPins, 2}, {kOnePin, pins() ? 4 : 0}})) {
    case kSeed:
      mutated.Randomise(1, kSeedBytes, draw);
      break;
    case kSection:
      mutated.Randomise(start, kSectionBytes, draw);
      break;
    case kFewBytes: {
      // A section's early bytes make its largest choices, and its late ones may make none.
      const size_t first = start + draw.Below(draw.Between(1, kSectionBytes - 1));
      mutated.Randomise(first, draw.Between(1, 2), draw);
      break;
    }
    case kAllPins:
      mutated.Randomise(kPinsAt, sizeof(Pins), draw);
      break;
    case kOnePin:
      mutated.Randomise(kPinsAt + draw.Below(sizeof(Pins)), 1, draw);
  }
  std::optional<Pins> changed = mutated.pins();
  if (!changed) {
    mutated.size_ = kPinsAt;
    return Of(mutated.input());
  }
  // Or one large input in a corpus would make all its offspring as slow.
  changed->room = static_cast<uint32_t>(draw.Bits()) | 0b111;
  return mutated.With(*changed);
}

}  // namespace tiebreak
