// A remote target in a child process, which is started again after a crash or a hang.
#pragma once

#include <memory>

#include "targets/host/child.h"
#include "targets/host/remote_target.h"

namespace tiebreak {

class ChildTarget : public RemoteTarget {
 public:
  using RemoteTarget::RemoteTarget;
  void Reset() override { child_.reset(); }
  void WarmUp() override { Running(); }

 protected:
  // Gives a process that is ready for calls.
  virtual std::unique_ptr<Child> Start() = 0;
  // Starts it if it is not running.
  Child& Running();

 private:
  Reply Exchange(const Case& c, const std::string& request, double seconds) override;

  std::unique_ptr<Child> child_;
};

// Puts each member that is not in a process of its own into one.
TargetGroup Isolate(TargetGroup group);

}  // namespace tiebreak
