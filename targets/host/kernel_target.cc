#include "targets/host/kernel_target.h"

#include <utility>

#include "targets/host/guarded_pages.h"
#include "targets/host/own_function.h"
#include "targets/host/stager.h"

namespace tiebreak {
namespace {

Outcome RunStaged(const Kernel& kernel, const Case& c, MemoryContract memory, bool in_place) {
  static Stager stager(GuardedPages());
  return stager.Run(c, memory, in_place, [&](const Case& staged) {
    try {
      return Outcome::Answer(kernel(
          staged, [](DType dtype, const Dims& shape) { return stager.Allocate(dtype, shape); }));
    } catch (const InvalidCase& error) {
      return Outcome::Without(Status::kRefused, error.what());
    } catch (const BrokenKernel& error) {
      return Outcome::Without(Status::kError, error.what());
    } catch (const NotImplemented& error) {
      return Outcome::Unsupported(error.what());
    }
  });
}

// No attribute names the type of a pool's indices, so any integer type will do.
void Widen(Tensor& indices) {
  if (!indices.present() || indices.dtype() == DType::kI64 || !kIntegerTypes.Has(indices.dtype()))
    return;
  Tensor wide = Tensor::Uninitialized(DType::kI64, indices.shape());
  for (int64_t i = 0; i < wide.size(); ++i)
    wide.SetFlat(i, Scalar::FromInt(DType::kI64, indices.Flat(i).ToInt()));
  indices = wide;
}

class KernelTarget : public Target {
 public:
  KernelTarget(std::string name, Kernel kernel, Abilities abilities, Kernel own)
      : Target(std::move(name), std::move(abilities)),
        kernel_(std::move(kernel)),
        own_(std::move(own)) {}

  Outcome RunOwnFunction(const Case& c) override {
    const Domain& domain = abilities()[c.op];
    const bool in_place = domain.meaning == Meaning::kReference && domain.layouts.front().written;
    return OfOwnFunction(domain.meaning, RunStaged(own_, c, domain.memory, in_place));
  }

 private:
  Outcome Compute(const Case& c) override {
    const Domain& domain = abilities()[c.op];
    return AfterOwnFunction(*this, c, [&](const Tensors&, const Tensors&) {
      Outcome outcome = RunStaged(kernel_, c, domain.memory, domain.layouts.front().written);
      if ((c.op == Op::kArgmaxPool || c.op == Op::kMaxPool) && !outcome.results.empty())
        Widen(outcome.results.back());
      return outcome;
    });
  }

  Kernel kernel_;
  Kernel own_;
};

}  // namespace

std::unique_ptr<Target> MakeKernelTarget(std::string name, Kernel kernel, Abilities abilities,
                                         Kernel own) {
  return std::make_unique<KernelTarget>(std::move(name), std::move(kernel), std::move(abilities),
                                        std::move(own));
}

}  // namespace tiebreak
