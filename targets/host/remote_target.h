// A target in another process, so that a crash or a hang is an outcome like any other.
//
// Tensors travel through a shared file, and each call is one JSON message either way:
//   {"op", "attrs", "inputs": [TENSOR], "free": the first offset that results may use}
//   {"status", "message", perhaps "exception" and "traceback"}, or
//   {"status": "answered", "results": [TENSOR]}
// A TENSOR is [dtype, shape, strides in elements, byte offset of element 0, misalign, at_page_end].
// Before its reply, the other side may send the bare word "loading" to restart the timeout.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/files/json.h"
#include "targets/host/shared_memory.h"
#include "targets/target.h"

namespace tiebreak {

class RemoteTarget : public Target {
 public:
  using Target::Target;
  void SetTimeout(double seconds) override { timeout_ = seconds; }

 protected:
  struct Reply {
    std::optional<std::string> text;
    Outcome end;  // Without a text: a timeout, or a crash if the socket has closed.
  };

  // Sends the request for a call, and gives the other side `seconds` to reply.
  virtual Reply Exchange(const Case& c, const std::string& request, double seconds) = 0;
  // `readable` waits that many seconds at most for the socket.
  static Reply AwaitReply(int socket, double seconds, const std::function<bool(double)>& readable);

  SharedFile& tensors() { return tensors_; }

 private:
  Outcome Compute(const Case& c) override;
  Outcome ReadReply(const Json& reply);

  SharedFile tensors_;
  double timeout_ = 60;
};

// The other side, for a target in C++: answers requests until the socket closes.
void Serve(Target& target, int socket, SharedFile& tensors);

}  // namespace tiebreak
