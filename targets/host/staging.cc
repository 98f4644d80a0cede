#include "targets/host/staging.h"

#include <algorithm>
#include <cstring>

#include "core/outcome.h"

namespace tiebreak {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr size_t kMarginBytes = 1024;

Tensor WithPoisonInGaps(const Tensor& tensor, Scalar poison) {
  if (tensor.IsRowMajor()) return tensor;
  Tensor poisoned = Tensor::Uninitialized(tensor.dtype(), tensor.shape(), tensor.strides());
  poisoned.FillFootprint(poison);
  CopyElements(tensor, poisoned);
  poisoned.set_placement(tensor.placement());
  return poisoned;
}

}  // namespace

size_t Reserve(const Tensor& tensor, size_t& free) {
  const size_t bytes = tensor.Footprint().size();
  const auto lead = static_cast<size_t>(tensor.placement().misalign * SizeOf(tensor.dtype()));
  const size_t start = free;
  free += ((lead + bytes) / kPageBytes + 1) * kPageBytes;
  return tensor.placement().at_page_end ? free - bytes : start + lead;
}

Scalar PoisonFor(const Case& c, DType dtype) {
  const bool* const largest = c.attrs.Find<bool>("largest");
  return (largest != nullptr ? *largest : Info(c.op).seeks == Direction::kMax)
             ? Scalar::Highest(dtype)
             : Scalar::Lowest(dtype);
}

StagedOperands::StagedOperands(const Case& c, SharedFile& file, bool poisoned) {
  const size_t between = poisoned ? kPageBytes : 0;
  std::vector<size_t> offsets;
  for (const Tensor& input : c.inputs) {
    originals_.push_back(poisoned ? WithPoisonInGaps(input, PoisonFor(c, input.dtype())) : input);
    free_ += between;
    offsets.push_back(Reserve(input, free_));
    free_ += between;
  }
  base_ = file.Map(free_);
  for (size_t i = 0; i < offsets.size(); ++i) {
    const Tensor& staged = staged_.emplace_back(originals_[i].CopyTo(base_ + offsets[i]));
    if (!poisoned) continue;
    const size_t before = kMarginBytes + offsets[i] % kPageBytes;
    for (const std::span<std::byte> bytes :
         {std::span(base_ + offsets[i] - before, before),
          std::span(base_ + offsets[i] + staged.Footprint().size(), kMarginBytes)}) {
      const Tensor poison =
          Tensor::Full({std::ssize(bytes) / SizeOf(staged.dtype())}, PoisonFor(c, staged.dtype()));
      std::memcpy(bytes.data(), poison.origin(), bytes.size());
      margins_.push_back({bytes, poison});
    }
  }
}

const char* StagedOperands::Damage() const {
  if (!std::ranges::equal(originals_, staged_, SameFootprint)) return kChangedOperand;
  const auto intact = [](const Margin& margin) {
    return std::memcmp(margin.bytes.data(), margin.poison.origin(), margin.bytes.size()) == 0;
  };
  return std::ranges::all_of(margins_, intact) ? nullptr : kWrittenBesideOperand;
}

}  // namespace tiebreak
