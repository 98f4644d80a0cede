#include "targets/python/python_target.h"

#include <utility>

#include "core/files/attrs_json.h"
#include "core/files/tensor_json.h"
#include "targets/host/own_function.h"
#include "targets/host/replies.h"

namespace tiebreak {
namespace {

// For a kernel whose own `reference` gives `expected`. Indices have the call's type.
Tensors BuffersFor(const Case& c, Tensors expected) {
  const std::vector<Operand>& results = Info(c.op).results;
  for (size_t i = 0; expected.size() == results.size() && i < results.size(); ++i) {
    if (results[i].role == Role::kIndex && IsInteger(expected[i].dtype()))
      expected[i] = {c.attrs.index_dtype(), expected[i].shape(), expected[i].strides(), nullptr};
  }
  return expected;
}

}  // namespace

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

Outcome PythonTarget::RunOwnFunction(const Case& c) {
  const Meaning meaning = abilities()[c.op].meaning;
  Tensors shapes = abilities().reference_takes_out.Has(c.op) ? result_shapes_(c) : Tensors{};
  if (abilities()[c.op].layouts.front().written && !shapes.empty()) shapes.erase(shapes.begin());
  Outcome outcome = stager_.Run(c, {}, false, [&](const Case& staged) {
    return CallStaged(staged, shapes, {{"own", true}});
  });
  return OfOwnFunction(meaning, std::move(outcome));
}

Outcome PythonTarget::Call(const Case& c) {
  return AfterOwnFunction(*this, c, [&](const Tensors& restated, const Tensors& expected) {
    return CallKernel(c, restated, expected);
  });
}

Outcome PythonTarget::CallKernel(const Case& c, const Tensors& restated, const Tensors& expected) {
  const Domain& domain = abilities()[c.op];
  const bool in_place = domain.layouts.front().written;
  const bool takes_out = abilities().takes_out.Has(c.op);
  Tensors shapes;
  if (takes_out) {
    shapes = expected.empty()
                 ? result_shapes_({c.op, c.attrs, restated.empty() ? c.inputs : restated})
                 : BuffersFor(c, expected);
  }
  if (takes_out && shapes.empty()) return Outcome::Unsupported("a malformed call has no `out`");
  if (in_place && !shapes.empty()) shapes.erase(shapes.begin());
  const bool backward = domain.backward && IsFloat(c.x().dtype());
  Json request = Json::object();
  if (!expected.empty()) request["results"] = expected.size();
  const auto run = [&](bool gaps) {
    if (backward) request["backward"] = {{"gaps", gaps}};
    Outcome outcome = stager_.Run(c, domain.memory, in_place, [&](const Case& staged) {
      return CallStaged(staged, shapes, request);
    });
    if (backward && outcome.answered()) {
      const auto first = outcome.results.end() - std::ssize(c.inputs) - 1;
      outcome.backward.assign(first, outcome.results.end());
      outcome.results.erase(first, outcome.results.end());
    }
    return outcome;
  };
  Outcome outcome = run(false);
  if (!backward || !outcome.answered()) return outcome;
  // Autograd chooses the strides of the upstream gradient, whatever layout the kernel declares.
  const auto own = [](const Tensor& each) { return each.present() ? each.RowMajorCopy() : each; };
  for (Tensors* const list : {&outcome.results, &outcome.backward})
    std::ranges::transform(*list, list->begin(), own);
  Outcome strided = run(true);
  if (!strided.answered()) return strided;
  if (AllIdentical(strided.results, outcome.results) &&
      !AllIdentical(strided.backward, outcome.backward))
    outcome.backward.insert(outcome.backward.end(), strided.backward.begin() + 1,
                            strided.backward.end());
  return outcome;
}

Outcome PythonTarget::CallStaged(const Case& staged, const Tensors& shapes, Json request) {
  request["op"] = Name(staged.op);
  request["attrs"] = KernelAttrs(staged);
  request["seconds"] = TimeLimitOf(staged);
  request["inputs"] = request["out"] = Json::array();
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
