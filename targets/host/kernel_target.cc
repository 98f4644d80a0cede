#include "targets/host/kernel_target.h"

#include <array>
#include <cstring>
#include <utility>

#include "targets/host/guarded_memory.h"

namespace tiebreak {
namespace {

constexpr uint64_t kPoison = 0xa5c3a5c3a5c3a5c3;
constexpr size_t kMaxOperands = 3;

// Shared by all kernel targets, so that memory does not grow with their number.
struct Stage {
  std::array<GuardedMemory, kMaxOperands> operands;
  GuardedMemory result;
};

Stage& TheStage() {
  static Stage stage;
  return stage;
}

bool Holds(const Tensor& result, Scalar value) {
  const std::span<std::byte> bytes = result.Footprint();
  return !bytes.empty() && memmem(bytes.data(), bytes.size(), &value.bits,
                                  static_cast<size_t>(SizeOf(value.dtype))) != nullptr;
}

Scalar Poison(DType dtype, uint64_t pattern) { return {dtype, pattern & AllBits(dtype)}; }

class KernelTarget : public Target {
 public:
  KernelTarget(std::string name, Kernel kernel, Abilities abilities)
      : Target(std::move(name), std::move(abilities)), kernel_(std::move(kernel)) {}

 private:
  Outcome Compute(const Case& c) override {
    if (c.inputs.size() > kMaxOperands)
      return Outcome::Without(Status::kRefused, "too many inputs");
    Outcome first = Attempt(c, kPoison);
    const Tensor& result = first.result;
    if (!first.answered() || !Holds(result, Poison(result.dtype(), kPoison))) return first;
    // The poison may be the right answer. An element that follows it to another value is not.
    const Outcome second = Attempt(c, ~kPoison);
    if (!second.answered() || second.result.shape() != result.shape()) return first;
    if (Identical(result, second.result)) return first;
    for (int64_t i = 0; i < result.size(); ++i) {
      if (result.Flat(i) == Poison(result.dtype(), kPoison) &&
          second.result.Flat(i) == Poison(result.dtype(), ~kPoison)) {
        return Outcome::Without(Status::kMemoryFault, "part of the result was never written");
      }
    }
    return first;
  }

  Outcome Attempt(const Case& c, uint64_t poison) {
    Stage& stage = TheStage();
    stage.result.Place(0, DType::kU8, {});  // Forgets damage done by an earlier call.
    staged_ = c;
    for (size_t i = 0; i < c.inputs.size(); ++i) {
      const Tensor& input = c.inputs[i];
      staged_.inputs[i] =
          input.CopyTo(stage.operands[i]
                           .Place(input.Footprint().size(), input.dtype(), input.placement())
                           .data());
    }
    const Allocate allocate = [&c, poison](DType dtype, const Dims& shape) {
      const auto bytes = TheStage().result.Place(ByteCount(dtype, shape), dtype, c.x().placement());
      Tensor result(dtype, shape, RowMajorStrides(shape), bytes.data());
      result.FillFootprint(Poison(dtype, poison));
      return result;
    };
    Outcome outcome;
    try {
      outcome = Outcome::Answer(kernel_(staged_, allocate).RowMajorCopy());
    } catch (const InvalidCase& error) {
      outcome = Outcome::Without(Status::kRefused, error.what());
    } catch (const NotImplemented& error) {
      outcome = Outcome::Unsupported(error.what());
    }
    if (const char* const damage = Damage(c)) return Outcome::Without(Status::kMemoryFault, damage);
    return outcome;
  }

  const char* Damage(const Case& c) const {
    const Stage& stage = TheStage();
    for (size_t i = 0; i < c.inputs.size(); ++i) {
      if (!SameFootprint(c.inputs[i], staged_.inputs[i])) return kChangedOperand;
      if (!stage.operands[i].MarginsIntact()) return "memory beside an operand was written";
    }
    return stage.result.MarginsIntact() ? nullptr : "memory beside the result was written";
  }

  Kernel kernel_;
  Case staged_;
};

}  // namespace

std::unique_ptr<Target> MakeKernelTarget(std::string name, Kernel kernel, Abilities abilities) {
  return std::make_unique<KernelTarget>(std::move(name), std::move(kernel), std::move(abilities));
}

}  // namespace tiebreak
