#include "targets/host/remote_target.h"

#include <array>
#include <cmath>
#include <utility>

#include "core/files/attrs_json.h"
#include "targets/host/clock.h"
#include "targets/host/output.h"

namespace tiebreak {
namespace {

constexpr size_t kPageBytes = 4096;
// A library may load much of itself on a first call. While it says so, the timeout starts afresh.
constexpr std::string_view kLoading = "loading";
constexpr double kMostLoadingSeconds = 60;
// In the order of `Status`.
constexpr auto kStatusNames =
    std::to_array<std::string_view>({"answered", "refused", "unsupported", "error", "memory"});

// Gives `tensor` pages of its own from `free` on, and returns the offset of its lowest address.
size_t Reserve(const Tensor& tensor, size_t& free) {
  const size_t bytes = tensor.Footprint().size();
  const auto lead = static_cast<size_t>(tensor.placement().misalign * SizeOf(tensor.dtype()));
  const size_t start = free;
  free += ((lead + bytes) / kPageBytes + 1) * kPageBytes;
  return tensor.placement().at_page_end ? free - bytes : start + lead;
}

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
    const Tensor dense = result.Reshaped(result.shape());
    const size_t start = Reserve(dense, free);
    std::byte* const base = tensors.Map(free);
    reply["results"].push_back(Describe(dense.CopyTo(base + start), base));
  }
  return reply;
}

// Serves an in-process target from a fork. The original is never called, so each fork starts clean.
class ForkedTarget : public RemoteTarget {
 public:
  explicit ForkedTarget(std::unique_ptr<Target> inner)
      : RemoteTarget(inner->name()), inner_(std::move(inner)) {
    Abilities abilities = inner_->abilities();
    abilities.own_process = true;
    set_abilities(abilities);
  }

 private:
  std::unique_ptr<Child> Start(SharedFile& tensors) override {
    return std::make_unique<Child>([&](int socket) {
      while (const auto request = Receive(socket)) {
        Send(socket, CompactJson(Answer(*inner_, Json::parse(*request), tensors)));
      }
    });
  }

  std::unique_ptr<Target> inner_;
};

}  // namespace

Child& RemoteTarget::Running() {
  if (!child_) child_ = Start(tensors_);
  return *child_;
}

std::optional<Json> RemoteTarget::Exchange(const Json& request, double seconds, Outcome& end) {
  Child& child = Running();
  Send(child.socket(), CompactJson(request));
  const double patience_ends = Now() + kMostLoadingSeconds;
  end = Outcome::Without(Status::kTimedOut, "");
  while (child.Await(seconds)) {
    const auto reply = Receive(child.socket());
    if (!reply) {
      end = child.ExitOutcome();
      break;
    }
    if (*reply != kLoading) {
      Relay(child.TakeOutput());
      return Json::parse(*reply);
    }
    if (Now() > patience_ends) break;
  }
  if (end.status == Status::kTimedOut) {
    end.message = Cat("no answer came in ", std::lround(std::ceil(seconds)), " s");
  }
  child_.reset();
  return std::nullopt;
}

Outcome RemoteTarget::Compute(const Case& c) {
  size_t free = 0;
  std::vector<size_t> offsets;
  offsets.reserve(c.inputs.size());
  for (const Tensor& input : c.inputs) offsets.push_back(Reserve(input, free));
  std::byte* const base = tensors_.Map(free);
  Json request{{"op", Name(c.op)}, {"attrs", ToJson(c.attrs, Info(c.op).attrs)}, {"free", free}};
  std::vector<Tensor> staged;
  for (size_t i = 0; i < c.inputs.size(); ++i) {
    staged.push_back(c.inputs[i].CopyTo(base + offsets[i]));
    request["inputs"].push_back(Describe(staged.back(), base));
  }
  Outcome end;
  const std::optional<Json> reply = Exchange(request, TimeLimit(timeout_, c.ElementTotal()), end);
  if (!reply) return end;
  if (!std::ranges::equal(c.inputs, staged, SameFootprint)) {
    return Outcome::Without(Status::kMemoryFault, kChangedOperand);
  }
  return ReadReply(*reply);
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
    const size_t end = static_cast<size_t>(AsInt(result[3])) +
                       ByteCount(Parse<DType>(AsText(result[0]), "type"), AsDims(result[1]));
    results.push_back(View(result, tensors_.Map(end)).RowMajorCopy());
  }
  return Outcome::Answer(std::move(results));
}

TargetGroup Isolate(TargetGroup group) {
  for (std::unique_ptr<Target>& member : group) {
    if (!member->abilities().own_process) {
      member = std::make_unique<ForkedTarget>(std::move(member));
    }
  }
  return group;
}

}  // namespace tiebreak
