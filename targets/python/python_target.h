// A kernel in a Python process; python/tiebreak/_serving.py is the other side.
//
// A call is {"op", "attrs", "seconds", "inputs": [TENSOR], "out": [TENSOR]}, where a TENSOR is
// [dtype, shape, strides in elements, LOCATION] and a LOCATION is the three numbers of
// SharedPages::Location. Before its reply, which replies.h describes, the worker may send
// {"allocate": [number, dtype, count, alignment]}, and gets a LOCATION. It may also reply
// {"restart": true}, to have the call made in another process.
//
// With "own": true, the call is for the kernel's `before` or `reference`. With "results", the
// kernel gives that many. With "backward", an upstream gradient follows them, and what each operand
// got of it.
#pragma once

#include <functional>

#include "targets/host/child_target.h"
#include "targets/host/shared_memory.h"
#include "targets/host/shared_pages.h"
#include "targets/host/stager.h"

namespace tiebreak {

// Gives tensors with the types and shapes of a call's results, or none if it is malformed.
using ResultShapes = std::function<Tensors(const Case&)>;

class PythonTarget : public ChildTarget {
 public:
  PythonTarget(std::string name, ResultShapes result_shapes);

  Outcome RunOwnFunction(const Case& c) override;

 protected:
  // The worker needs both: the file of the buffers, and that of the results.
  std::vector<int> Files() const { return {pages_.fd(), results_.fd()}; }

 private:
  Outcome Call(const Case& c) override;
  Outcome CallKernel(const Case& c, const Tensors& restated, const Tensors& expected);
  Outcome CallStaged(const Case& staged, const Tensors& shapes, Json request);
  Json Locate(const std::byte* address) const;
  Json Describe(const Tensor& tensor) const;

  ResultShapes result_shapes_;
  SharedPages pages_;
  Stager stager_{pages_};
  SharedFile results_;
};

}  // namespace tiebreak
