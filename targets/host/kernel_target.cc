#include "targets/host/kernel_target.h"

#include <utility>

#include "targets/host/guarded_pages.h"
#include "targets/host/stager.h"

namespace tiebreak {
namespace {

class KernelTarget : public Target {
 public:
  KernelTarget(std::string name, Kernel kernel, Abilities abilities)
      : Target(std::move(name), std::move(abilities)), kernel_(std::move(kernel)) {}

 private:
  Outcome Compute(const Case& c) override {
    static Stager stager(GuardedPages());
    return stager.Run(c, false, [this](const Case& staged) {
      try {
        return Outcome::Answer(kernel_(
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

  Kernel kernel_;
};

}  // namespace

std::unique_ptr<Target> MakeKernelTarget(std::string name, Kernel kernel, Abilities abilities) {
  return std::make_unique<KernelTarget>(std::move(name), std::move(kernel), std::move(abilities));
}

}  // namespace tiebreak
