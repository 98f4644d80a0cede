#include "targets/python/python_target.h"

#include <utility>

#include "core/files/attrs_json.h"
#include "core/files/tensor_json.h"
#include "targets/host/replies.h"

namespace tiebreak {

PythonTarget::PythonTarget(std::string name, ResultShapes result_shapes)
    : ChildTarget(std::move(name)), result_shapes_(std::move(result_shapes)) {
  results_.Map(0);  // Python cannot map an empty file.
}

Json PythonTarget::Locate(const std::byte* address) const {
  const auto [first, bytes, offset] = pages_.Locate(address);
  return {first, bytes, offset};
}

Json PythonTarget::Describe(const Tensor& tensor) const {
  return Json::array({Name(tensor.dtype()), ToJson(tensor.shape()), ToJson(tensor.strides()),
                      Locate(tensor.origin())});
}

Outcome PythonTarget::Call(const Case& c) {
  const bool in_place = abilities()[c.op].layouts.front().written;
  const bool takes_out = abilities().takes_out.Has(c.op);
  Tensors shapes = takes_out ? result_shapes_(c) : Tensors{};
  if (takes_out && shapes.empty()) return Outcome::Unsupported("a malformed call has no `out`");
  if (in_place && !shapes.empty()) shapes.erase(shapes.begin());
  return stager_.Run(c, in_place, [&](const Case& staged) { return CallStaged(staged, shapes); });
}

Outcome PythonTarget::CallStaged(const Case& staged, const Tensors& shapes) {
  Json request{{"op", Name(staged.op)},
               {"attrs", KernelAttrs(staged)},
               {"inputs", Json::array()},
               {"out", Json::array()}};
  for (const Tensor& input : staged.inputs) request["inputs"].push_back(Describe(input));
  for (const Tensor& like : shapes)
    request["out"].push_back(Describe(stager_.Allocate(like.dtype(), like.shape())));
  bool restart = false;
  const Reader read = [&](const Json& message) -> std::optional<Outcome> {
    restart = message.contains("restart");
    if (restart) return Outcome::Without(Status::kCrashed, "the worker cannot make the call");
    if (!message.contains("allocate")) return ReadReply(message, results_);
    const Json& wanted = message["allocate"];
    const std::byte* const buffer = stager_.AllocateLasting(AsInt(wanted[0]), AsDType(wanted[1]),
                                                            AsInt(wanted[2]), AsInt(wanted[3]));
    Send(Running().socket(), CompactJson(Locate(buffer)));
    return std::nullopt;
  };
  for (;; restart = false) {
    if (Outcome outcome = Exchange(staged, request, read); !restart) return outcome;
  }
}

}  // namespace tiebreak
