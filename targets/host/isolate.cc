#include "targets/host/isolate.h"

#include <utility>

#include "core/files/attrs_json.h"
#include "targets/host/child_target.h"
#include "targets/host/replies.h"

namespace tiebreak {
namespace {

// The original is never called, so each fork starts clean. The operands only travel through the
// shared file: the fork stages them itself.
class ForkedTarget : public ChildTarget {
 public:
  explicit ForkedTarget(std::unique_ptr<Target> inner)
      : ChildTarget(inner->name()), inner_(std::move(inner)) {
    Abilities abilities = inner_->abilities();
    abilities.own_process = true;
    set_abilities(abilities);
  }

 private:
  std::unique_ptr<Child> Start() override {
    return std::make_unique<Child>([this](int socket) {
      while (const auto request = Receive(socket))
        Send(socket, CompactJson(Answer(Json::parse(*request))));
    });
  }

  Outcome Call(const Case& c) override {
    Json request{{"op", Name(c.op)}, {"attrs", ToJson(c.attrs, Info(c.op).attrs)}};
    size_t free = 0;
    for (const Tensor& input : c.inputs) {
      const size_t start = Reserve(input.Footprint().size(), free);
      std::byte* const base = file_.Map(free);
      request["inputs"].push_back({Name(input.dtype()), ToJson(input.shape()),
                                   ToJson(input.strides()),
                                   input.CopyTo(base + start).origin() - base,
                                   input.placement().misalign, input.placement().at_page_end});
    }
    request["free"] = free;
    Outcome outcome =
        Exchange(c, request, [&](const Json& reply) { return ReadReply(reply, file_); });
    for (Tensor& result : outcome.results) {
      if (result.present()) result = result.RowMajorCopy();
    }
    return outcome;
  }

  // In the fork.
  Json Answer(const Json& request) {
    Case c(Parse<Op>(AsText(request["op"]), "operator"));
    c.attrs = ReadAttrs(c.op, request["attrs"]);
    const auto free = static_cast<size_t>(AsInt(request["free"]));
    for (const Json& input : request["inputs"]) {
      c.inputs
          .emplace_back(Parse<DType>(AsText(input[0]), "type"), AsDims(input[1]), AsDims(input[2]),
                        file_.Map(free) + AsInt(input[3]))
          .set_placement({static_cast<int>(AsInt(input[4])), AsBool(input[5])});
    }
    return WriteReply(inner_->Run(c), file_, free);
  }

  std::unique_ptr<Target> inner_;
  SharedFile file_;
};

}  // namespace

TargetGroup Isolate(TargetGroup group) {
  for (std::unique_ptr<Target>& member : group) {
    if (!member->abilities().own_process) {
      member = std::make_unique<ForkedTarget>(std::move(member));
    }
  }
  return group;
}

}  // namespace tiebreak
