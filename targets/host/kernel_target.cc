#include "targets/host/kernel_target.h"

#include <array>
#include <cstring>
#include <utility>

#include "targets/host/guarded_memory.h"

namespace tiebreak {
namespace {

constexpr uint64_t kPoison = 0xa5c3a5c3a5c3a5c3;
constexpr size_t kMaxOperands = 3;
constexpr size_t kMaxResults = 4;

// Shared by all kernel targets, so that memory does not grow with their number.
struct Buffers {
  std::array<GuardedMemory, kMaxOperands> operands;
  std::array<GuardedMemory, kMaxResults> results;
};

Buffers& TheBuffers() {
  static Buffers buffers;
  return buffers;
}

Scalar Poison(DType dtype, uint64_t pattern) { return {dtype, pattern & AllBits(dtype)}; }

bool HoldsPoison(const Tensor& result) {
  const std::span<std::byte> bytes = result.Footprint();
  return !bytes.empty() && memmem(bytes.data(), bytes.size(), &kPoison,
                                  static_cast<size_t>(SizeOf(result.dtype()))) != nullptr;
}

// The poison may be the right answer. An element that follows it to another value is not.
bool FollowsPoison(const Tensor& first, const Tensor& second) {
  if (first.shape() != second.shape() || Identical(first, second)) return false;
  for (int64_t i = 0; i < first.size(); ++i) {
    if (first.Flat(i) == Poison(first.dtype(), kPoison) &&
        second.Flat(i) == Poison(first.dtype(), ~kPoison))
      return true;
  }
  return false;
}

class KernelTarget : public Target {
 public:
  KernelTarget(std::string name, Kernel kernel, Abilities abilities)
      : Target(std::move(name), std::move(abilities)), kernel_(std::move(kernel)) {}

 private:
  Outcome Compute(const Case& c) override {
    if (c.inputs.size() > kMaxOperands)
      return Outcome::Without(Status::kRefused, "too many inputs");
    Outcome first = Attempt(c, kPoison);
    if (std::ranges::none_of(first.results, HoldsPoison)) return first;
    const Tensors second = Attempt(c, ~kPoison).results;
    for (size_t i = 0; i < std::min(first.results.size(), second.size()); ++i) {
      if (FollowsPoison(first.results[i], second[i])) {
        return Outcome::Without(Status::kMemoryFault, kUnwrittenResult);
      }
    }
    return first;
  }

  Outcome Attempt(const Case& c, uint64_t poison) {
    Buffers& buffers = TheBuffers();
    allocated_ = 0;
    staged_ = c;
    for (size_t i = 0; i < c.inputs.size(); ++i) {
      const Tensor& input = c.inputs[i];
      staged_.inputs[i] =
          input.CopyTo(buffers.operands[i]
                           .Place(input.Footprint().size(), input.dtype(), input.placement())
                           .data());
    }
    const Allocate allocate = [this, poison](DType dtype, const Dims& shape) {
      RequireInput(allocated_ < kMaxResults, "a kernel has at most ", kMaxResults, " results");
      const auto bytes = TheBuffers().results[allocated_++].Place(ByteCount(dtype, shape), dtype,
                                                                  staged_.x().placement());
      Tensor result(dtype, shape, RowMajorStrides(shape), bytes.data());
      result.FillFootprint(Poison(dtype, poison));
      return result;
    };
    Outcome outcome;
    try {
      outcome = Outcome::Answer(kernel_(staged_, allocate));
      for (Tensor& result : outcome.results) {
        if (result.present()) result = result.RowMajorCopy();
      }
    } catch (const InvalidCase& error) {
      outcome = Outcome::Without(Status::kRefused, error.what());
    } catch (const BrokenKernel& error) {
      outcome = Outcome::Without(Status::kError, error.what());
    } catch (const NotImplemented& error) {
      outcome = Outcome::Unsupported(error.what());
    }
    if (const char* const damage = Damage(c)) return Outcome::Without(Status::kMemoryFault, damage);
    return outcome;
  }

  const char* Damage(const Case& c) const {
    const Buffers& buffers = TheBuffers();
    for (size_t i = 0; i < c.inputs.size(); ++i) {
      if (!SameFootprint(c.inputs[i], staged_.inputs[i])) return kChangedOperand;
      if (!buffers.operands[i].MarginsIntact()) return kWrittenBesideOperand;
    }
    const bool intact = std::ranges::all_of(std::span(buffers.results).first(allocated_),
                                            &GuardedMemory::MarginsIntact);
    return intact ? nullptr : "memory beside the result was written";
  }

  Kernel kernel_;
  Case staged_;
  size_t allocated_ = 0;  // Results, in the latest call.
};

}  // namespace

std::unique_ptr<Target> MakeKernelTarget(std::string name, Kernel kernel, Abilities abilities) {
  return std::make_unique<KernelTarget>(std::move(name), std::move(kernel), std::move(abilities));
}

}  // namespace tiebreak
