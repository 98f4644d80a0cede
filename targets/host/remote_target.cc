#include "targets/host/remote_target.h"

#include <array>
#include <cmath>
#include <utility>

#include "core/files/attrs_json.h"
#include "targets/host/child.h"
#include "targets/host/clock.h"
#include "targets/host/staging.h"

namespace tiebreak {
namespace {

// A library may load much of itself on a first call. While it says so, the timeout starts afresh.
constexpr std::string_view kLoading = "loading";
constexpr double kMostLoadingSeconds = 60;
// In the order of `Status`.
constexpr auto kStatusNames =
    std::to_array<std::string_view>({"answered", "refused", "unsupported", "error", "memory"});

Json Describe(const Tensor& tensor, const std::byte* base) {
  return Json::array({Name(tensor.dtype()), ToJson(tensor.shape()), ToJson(tensor.strides()),
                      tensor.origin() - base, tensor.placement().misalign,
                      tensor.placement().at_page_end});
}

Tensor View(const Json& json, std::byte* base) {
  Tensor tensor(Parse<DType>(AsText(json[0]), "type"), AsDims(json[1]), AsDims(json[2]),
                base + AsInt(json[3]));
  tensor.set_placement({static_cast<int>(AsInt(json[4])), AsBool(json[5])});
  return tensor;
}

Json Answer(Target& target, const Json& request, SharedFile& tensors) {
  Case c(Parse<Op>(AsText(request["op"]), "operator"));
  c.attrs = ReadAttrs(c.op, request["attrs"]);
  auto free = static_cast<size_t>(AsInt(request["free"]));
  for (const Json& input : request["inputs"]) c.inputs.push_back(View(input, tensors.Map(free)));
  const Outcome outcome = target.Run(c);
  Json reply{{"status", kStatusNames.at(static_cast<size_t>(outcome.status))},
             {"message", outcome.message.substr(0, 1000)}};
  for (const Tensor& result : outcome.results) {
    if (!result.present()) {
      reply["results"].push_back(nullptr);
      continue;
    }
    const Tensor dense = result.Reshaped(result.shape());
    const size_t start = Reserve(dense, free);
    std::byte* const base = tensors.Map(free);
    reply["results"].push_back(Describe(dense.CopyTo(base + start), base));
  }
  return reply;
}

}  // namespace

RemoteTarget::Reply RemoteTarget::AwaitReply(int socket, double seconds,
                                             const std::function<bool(double)>& readable) {
  const double patience_ends = Now() + kMostLoadingSeconds;
  while (readable(seconds)) {
    std::optional<std::string> text = Receive(socket);
    if (text != kLoading) return {std::move(text), Outcome::Without(Status::kCrashed, "")};
    if (Now() > patience_ends) break;
  }
  return {.end = Outcome::Without(
              Status::kTimedOut, Cat("no answer came in ", std::lround(std::ceil(seconds)), " s"))};
}

Outcome RemoteTarget::Compute(const Case& c) {
  // A kernel in C++ gets guarded memory of its own on the other side.
  const StagedOperands staged(c, tensors_, abilities().interpreted);
  Json request{
      {"op", Name(c.op)}, {"attrs", ToJson(c.attrs, Info(c.op).attrs)}, {"free", staged.free()}};
  for (const Tensor& input : staged.tensors())
    request["inputs"].push_back(Describe(input, staged.base()));
  const Reply reply = Exchange(c, CompactJson(request), TimeLimit(timeout_, c.ElementTotal()));
  if (!reply.text) return reply.end;
  if (const char* const damage = staged.Damage())
    return Outcome::Without(Status::kMemoryFault, damage);
  return ReadReply(Json::parse(*reply.text));
}

Outcome RemoteTarget::ReadReply(const Json& reply) {
  const auto status = static_cast<Status>(Choose(AsText(reply["status"]), kStatusNames, "status"));
  if (status != Status::kAnswered) {
    return {status,
            {},
            AsText(reply["message"]),
            reply.value("exception", ""),
            reply.value("traceback", "")};
  }
  Tensors results;
  for (const Json& result : reply.value("results", Json::array())) {
    if (result.is_null()) {
      results.push_back(Tensor::Absent());
      continue;
    }
    const size_t end = static_cast<size_t>(AsInt(result[3])) +
                       ByteCount(Parse<DType>(AsText(result[0]), "type"), AsDims(result[1]));
    results.push_back(View(result, tensors_.Map(end)).RowMajorCopy());
  }
  return Outcome::Answer(std::move(results));
}

void Serve(Target& target, int socket, SharedFile& tensors) {
  while (const auto request = Receive(socket))
    Send(socket, CompactJson(Answer(target, Json::parse(*request), tensors)));
}

}  // namespace tiebreak
