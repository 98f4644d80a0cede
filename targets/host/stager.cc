#include "targets/host/stager.h"

#include <algorithm>
#include <cstring>

// Weak, because ASan may come from this build, from a preload on a plug-in's behalf, or not at all.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::weak]] void __asan_poison_memory_region(const volatile void*, size_t);
extern "C" [[gnu::weak]] void __asan_unpoison_memory_region(const volatile void*, size_t);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace tiebreak {
namespace {

// Slots hold the operands, then what Allocate gives, then the lasting buffers.
constexpr size_t kMostAllocated = 12;
constexpr size_t kFirstLasting = kMostOperands + kMostAllocated;

void Fill(std::span<std::byte> bytes, Scalar value) {
  Tensor(value.dtype, {std::ssize(bytes) / SizeOf(value.dtype)}, {1}, bytes.data())
      .FillFootprint(value);
}

bool IsFilled(std::span<const std::byte> bytes, Scalar value) {
  const auto size = static_cast<size_t>(SizeOf(value.dtype));
  return bytes.empty() ||
         (Scalar::Load(value.dtype, bytes.data()) == value &&
          std::memcmp(bytes.data(), &bytes[size - 1] + 1, bytes.size() - size) == 0);
}

// Nearly the winning value, so that a read of it does harm. Kernels pad with the winning value
// itself, so a stray write of that would not show.
Scalar PoisonFor(const Case& c, DType dtype) {
  constexpr uint64_t kDistance = 0x25;
  if (dtype == DType::kBool) return {dtype, kDistance};
  const Scalar winner = WinningValue(c, dtype);
  const bool rises = !IsFloat(dtype) && winner == Scalar::Lowest(dtype);
  return {dtype, rises ? winner.bits + kDistance : winner.bits - kDistance};
}

Scalar Inverted(Scalar value) { return {value.dtype, ~value.bits & AllBits(value.dtype)}; }

// Indices are often cast on their way out.
std::optional<Scalar> InType(Scalar value, DType dtype) {
  if (value.dtype == dtype) return value;
  if (!kIntegerTypes.HasAll({value.dtype, dtype}) || SizeOf(dtype) < SizeOf(value.dtype))
    return std::nullopt;
  return Scalar::FromInt(dtype, value.ToInt());
}

bool MayHaveGaps(const Tensor& tensor) {
  return !tensor.IsRowMajor() &&
         (tensor.strides().Has(0) ||
          std::ssize(tensor.Footprint()) != tensor.size() * SizeOf(tensor.dtype()));
}

Tensor WithGapsFilled(const Tensor& tensor, Scalar value) {
  Tensor filled = Tensor::Uninitialized(tensor.dtype(), tensor.shape(), tensor.strides());
  filled.FillFootprint(value);
  CopyElements(tensor, filled);
  filled.set_placement(tensor.placement());
  return filled;
}

}  // namespace

Scalar WinningValue(const Case& c, DType dtype) {
  bool greatest = Info(c.op).seeks == Direction::kMax;
  for (const Attr attr : Info(c.op).attrs& AttrSet{Attr::kLargest, Attr::kDescending})
    greatest = *c.attrs.Find<bool>(attr);
  return greatest ? Scalar::Highest(dtype) : Scalar::Lowest(dtype);
}

PageLayout LayOutOnPages(size_t bytes, DType dtype, Placement placement, MemoryContract memory) {
  const size_t unit = std::max(memory.alignment, static_cast<size_t>(SizeOf(dtype)));
  // One unit past a page is the least alignment that the contract allows.
  const size_t lead =
      placement.at_page_end ? 0 : static_cast<size_t>(placement.misalign) * unit % PageBytes();
  const size_t reach = bytes + memory.read_past;
  const size_t whole = ((std::max<size_t>(lead + reach, 1) - 1) / PageBytes() + 1) * PageBytes();
  return {whole, placement.at_page_end ? (whole - reach) / unit * unit : lead};
}

void Stager::Margins::Forbid(bool forbidden) const {
  const auto mark = forbidden ? __asan_poison_memory_region : __asan_unpoison_memory_region;
  if (mark == nullptr) return;
  for (const std::span<std::byte> side : {sides[0], sides[1].subspan(readable)})
    mark(side.data(), side.size());
}

Stager::~Stager() {
  for (const Margins& margins : margins_) margins.Forbid(false);
}

Outcome Stager::Run(const Case& c, MemoryContract memory, bool in_place, const Call& call) {
  if (c.inputs.size() > kMostOperands) return Outcome::Without(Status::kRefused, "too many inputs");
  memory_ = memory;
  original_ = c;
  for (Tensor& input : original_.inputs) {
    if (MayHaveGaps(input)) input = WithGapsFilled(input, WinningValue(c, input.dtype()));
  }
  second_attempt_ = false;
  poisoned_ = {};
  Outcome outcome = Attempt(in_place, call);
  // The poison may be the right answer. An element that follows it to another value is not.
  const std::vector<Operand>& results = Info(c.op).results;
  std::vector<size_t> suspects;
  for (size_t i = 0; i < outcome.results.size(); ++i) {
    if (!(i < results.size() && results[i].has_slack) && HoldsPoison(outcome.results[i]))
      suspects.push_back(i);
  }
  if (!suspects.empty()) {
    second_attempt_ = true;
    const Outcome second = Attempt(in_place, call);
    if (second.status >= Status::kMemoryFault) outcome = second;
    const auto unwritten = [&](size_t i) {
      return i < std::min(outcome.results.size(), second.results.size()) &&
             FollowsPoison(outcome.results[i], second.results[i]);
    };
    if (std::ranges::any_of(suspects, unwritten))
      outcome = Outcome::Without(Status::kMemoryFault, kUnwrittenResult);
  }
  original_.inputs.clear();
  return outcome;
}

Outcome Stager::Attempt(bool in_place, const Call& call) {
  allocated_ = 0;
  staged_ = original_;
  for (size_t i = 0; i < staged_.inputs.size(); ++i) {
    Tensor& input = staged_.inputs[i];
    const size_t bytes = input.Footprint().size();
    input = input.CopyTo(Place(i, bytes,
                               LayOutOnPages(bytes, input.dtype(), input.placement(), memory_),
                               WinningValue(original_, input.dtype())));
  }
  Outcome outcome = call(staged_);
  for (Tensor& result : outcome.results) {
    if (result.present()) result = result.RowMajorCopy();
  }
  const char* const damage = Damage(in_place);
  if (damage == nullptr || outcome.status >= Status::kMemoryFault) return outcome;
  return Outcome::Without(Status::kMemoryFault, damage);
}

Tensor Stager::Allocate(DType dtype, const Dims& shape) {
  RequireInput(allocated_ < kMostAllocated, "a kernel has at most ", kMostAllocated,
               " results and scratch buffers");
  const PageLayout layout =
      LayOutOnPages(ByteCount(dtype, shape), dtype, staged_.x().placement(), memory_);
  return Poisoned(kMostOperands + allocated_++, dtype, shape, layout);
}

std::byte* Stager::AllocateLasting(size_t number, DType dtype, int64_t count, size_t alignment) {
  const PageLayout layout =
      LayOutOnPages(ByteCount(dtype, {count}), dtype, {.at_page_end = true},
                    {std::max(alignment, memory_.alignment), memory_.read_past});
  return Poisoned(kFirstLasting + number, dtype, {count}, layout).origin();
}

Tensor Stager::Poisoned(size_t slot, DType dtype, const Dims& shape, PageLayout layout) {
  const Scalar poison = PoisonFor(original_, dtype);
  Tensor tensor(dtype, shape, RowMajorStrides(shape),
                Place(slot, ByteCount(dtype, shape), layout, poison));
  tensor.FillFootprint(second_attempt_ ? Inverted(poison) : poison);
  poisoned_.Add(dtype);
  return tensor;
}

std::byte* Stager::Place(size_t slot, size_t bytes, PageLayout layout, Scalar margin) {
  margins_.resize(std::max(margins_.size(), slot + 1));
  std::exchange(margins_[slot], {}).Forbid(false);
  const std::span<std::byte> pages = pages_.Take(slot, layout.bytes);
  const size_t start = (pages.size() - layout.bytes) / 2 + layout.start;
  const Margins& margins = margins_[slot] = {
      {pages.first(start), pages.subspan(start + bytes)}, margin, memory_.read_past};
  for (const std::span<std::byte> side : margins.sides) Fill(side, margin);
  margins.Forbid(true);
  return pages.data() + start;
}

// Margins that were written are filled again, so that no later call is blamed.
const char* Stager::Damage(bool in_place) {
  const char* damage = nullptr;
  for (size_t slot = margins_.size(); slot-- > 0;) {
    Margins& margins = margins_[slot];
    margins.Forbid(false);
    for (const std::span<std::byte> side : margins.sides) {
      if (IsFilled(side, margins.value)) continue;
      Fill(side, margins.value);
      damage = slot < kMostOperands ? kWrittenBesideOperand
               : slot < kFirstLasting
                   ? "memory beside the result was written"
                   : "memory beside a tensor that the kernel allocated was written";
    }
    if (slot < kFirstLasting) margins = {};
  }
  for (size_t i = 0; i < staged_.inputs.size(); ++i) {
    const Tensor& original = original_.inputs[i];
    const bool written = in_place && i == 0;
    if (written && !MayHaveGaps(original)) continue;
    if (written) CopyElements(original, staged_.inputs[i]);
    if (!SameFootprint(original, staged_.inputs[i]))
      return written ? kWrittenBesideOperand : kChangedOperand;
  }
  return damage;
}

bool Stager::HoldsPoison(const Tensor& result) const {
  const std::span<std::byte> bytes = result.Footprint();
  for (const DType dtype : bytes.empty() ? DTypes{} : poisoned_) {
    const std::optional<Scalar> poison = InType(PoisonFor(original_, dtype), result.dtype());
    if (poison && memmem(bytes.data(), bytes.size(), &poison->bits,
                         static_cast<size_t>(SizeOf(result.dtype()))) != nullptr)
      return true;
  }
  return false;
}

bool Stager::FollowsPoison(const Tensor& first, const Tensor& second) const {
  if (first.shape() != second.shape() || Identical(first, second)) return false;
  for (const DType dtype : poisoned_) {
    const Scalar poison = PoisonFor(original_, dtype);
    const std::optional<Scalar> before = InType(poison, first.dtype());
    const std::optional<Scalar> after = InType(Inverted(poison), first.dtype());
    for (int64_t i = 0; before && i < first.size(); ++i) {
      if (first.Flat(i) == before && second.Flat(i) == after) return true;
    }
  }
  return false;
}

}  // namespace tiebreak
