// A target in a process of its own, so that a crash or a hang is an outcome like any other.
//
// Tensors travel through a shared file, and each call is one JSON message either way:
//   {"op", "attrs", "inputs": [TENSOR], "free": the first offset that results may use}
//   {"status", "message", perhaps "exception" and "traceback"}, or
//   {"status": "answered", "results": [TENSOR]}
// A TENSOR is [dtype, shape, strides in elements, byte offset of element 0, misalign, at_page_end].
// Before its reply, the other side may send the bare word "loading" to restart the timeout.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/files/json.h"
#include "targets/host/child.h"
#include "targets/host/shared_memory.h"
#include "targets/target.h"

namespace tiebreak {

class RemoteTarget : public Target {
 public:
  using Target::Target;
  void Reset() override { child_.reset(); }
  void WarmUp() override { Running(); }
  void SetTimeout(double seconds) override { timeout_ = seconds; }

 protected:
  // Gives a process that is ready for calls.
  virtual std::unique_ptr<Child> Start(SharedFile& tensors) = 0;
  // Starts it if it is not running.
  Child& Running();
  // Sends one message and waits for the reply. Without one, the process is gone and `end` says why.
  std::optional<Json> Exchange(const Json& request, double seconds, Outcome& end);

 private:
  Outcome Compute(const Case& c) override;
  Outcome ReadReply(const Json& reply);

  SharedFile tensors_;
  std::unique_ptr<Child> child_;
  double timeout_ = 60;
};

// Puts each member that is not in a process of its own into one.
TargetGroup Isolate(TargetGroup group);

}  // namespace tiebreak
