#include "targets/host/isolate.h"

#include <utility>

#include "targets/host/child_target.h"
#include "targets/host/own_function.h"
#include "targets/host/remote.h"

namespace tiebreak {
namespace {

// The original is never called, so each fork starts clean.
class ForkedTarget : public ChildTarget {
 public:
  explicit ForkedTarget(std::unique_ptr<Target> inner)
      : ChildTarget(inner->name()), inner_(std::move(inner)) {
    Abilities abilities = inner_->abilities();
    abilities.own_process = true;
    set_abilities(abilities);
  }

  Outcome RunOwnFunction(const Case& c) override {
    Outcome outcome = Ask(c, true);
    // The fork has explained any other failure.
    if (outcome.status < Status::kMemoryFault) return outcome;
    return OfOwnFunction(abilities()[c.op].meaning, std::move(outcome));
  }

 private:
  std::unique_ptr<Child> Start() override {
    return std::make_unique<Child>([this](int socket) {
      while (const auto request = Receive(socket))
        Send(socket, CompactJson(Answer(Json::parse(*request), *inner_, file_)));
    });
  }

  Outcome Call(const Case& c) override {
    return AfterOwnFunction(*this, c,
                            [&](const Tensors&, const Tensors&) { return Ask(c, false); });
  }

  Outcome Ask(const Case& c, bool own) {
    return Exchange(c, WriteRequest(c, own, file_),
                    [&](const Json& reply) { return OutcomeIn(reply, file_); });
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
