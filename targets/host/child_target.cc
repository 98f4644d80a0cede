#include "targets/host/child_target.h"

#include <utility>

#include "targets/host/output.h"

namespace tiebreak {
namespace {

// Serves an in-process target from a fork. The original is never called, so each fork starts clean.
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
    return std::make_unique<Child>([&](int socket) { Serve(*inner_, socket, tensors()); });
  }

  std::unique_ptr<Target> inner_;
};

}  // namespace

Child& ChildTarget::Running() {
  if (!child_) child_ = Start();
  return *child_;
}

RemoteTarget::Reply ChildTarget::Exchange(const Case& /*c*/, const std::string& request,
                                          double seconds) {
  Child& child = Running();
  Send(child.socket(), request);
  Reply reply = AwaitReply(child.socket(), seconds, [&](double most) { return child.Await(most); });
  if (reply.text) {
    Relay(child.TakeOutput());
    return reply;
  }
  if (reply.end.status == Status::kCrashed) reply.end = child.ExitOutcome();
  child_.reset();
  return reply;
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
