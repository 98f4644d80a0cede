#include "library/own_process.h"

#include <poll.h>

#include <atomic>
#include <thread>
#include <utility>

#include "targets/host/clock.h"
#include "targets/host/own_function.h"
#include "targets/host/plugin_target.h"
#include "targets/host/remote.h"
#include "targets/host/system.h"

namespace tiebreak {
namespace {

constexpr int kPollMilliseconds = 20;

struct Channel {
  explicit Channel(std::array<int, 2> ends = SocketPair()) : server(ends[0]), client(ends[1]) {}

  Descriptor server;
  Descriptor client;
  SharedFile file;
};

// Shared with the thread, which may outlive the check.
struct Server {
  // The supervisor and its worker call at the same time, so each has its own.
  std::array<Channel, 2> channels{Channel(), Channel()};
  std::atomic<double> deadline = HUGE_VAL;  // Of the call under way.
  std::atomic<bool> finished = false;
};

// In a fork: stands for one member of one part.
class Served : public Target {
 public:
  Served(const Target& like, Json place, Channel& channel)
      : Target(like.name(), like.abilities()), place_(std::move(place)), channel_(channel) {
    Abilities abilities = like.abilities();
    abilities.own_process = true;
    set_abilities(abilities);
  }

  Outcome RunOwnFunction(const Case& c) override { return Ask(c, true); }

 private:
  Outcome Compute(const Case& c) override {
    return AfterOwnFunction(*this, c,
                            [&](const Tensors&, const Tensors&) { return Ask(c, false); });
  }

  Outcome Ask(const Case& c, bool own) {
    Json request = WriteRequest(c, own, channel_.file);
    request["place"] = place_;
    request["elements"] = c.ElementTotal();
    Send(channel_.client.fd(), CompactJson(request));
    return OutcomeIn(Json::parse(Receive(channel_.client.fd()).value()), channel_.file);
  }

  Json place_;
  Channel& channel_;
};

void Serve(const Request& check, Server& server, double seconds) {
  std::vector<TargetGroup> groups;
  std::array<pollfd, 2> waiting{};
  for (size_t i = 0; i < waiting.size(); ++i)
    waiting[i] = {server.channels[i].server.fd(), POLLIN, 0};
  while (!server.finished) {
    if (poll(waiting.data(), waiting.size(), kPollMilliseconds) <= 0) continue;
    // By now the fork has found that the declarations can be used.
    if (groups.empty()) {
      for (const TargetFactory& open : PluginParts(check.label, check.plugin))
        groups.push_back(open());
    }
    Channel& channel = server.channels[waiting[0].revents != 0 ? 0 : 1];
    const Json request = Json::parse(Receive(channel.server.fd()).value());
    Target& target = *groups[AsInt(request["place"][0])][AsInt(request["place"][1])];
    server.deadline = Now() + TimeLimit(seconds, AsInt(request["elements"]));
    const Json reply = Answer(request, target, channel.file);
    server.deadline = HUGE_VAL;
    Send(channel.server.fd(), CompactJson(reply));
  }
}

}  // namespace

std::optional<Attempted> InOwnProcess(const Request& request, double seconds) {
  const auto server = std::make_shared<Server>();
  const pid_t test = getpid();
  Attempt attempt(request, [&](const auto& inner, size_t part, size_t member) {
    const bool supervisor = getppid() == test;
    return std::make_unique<Served>(*inner, Json{part, member},
                                    server->channels[supervisor ? 0 : 1]);
  });
  std::thread thread([&request, server, seconds] { Serve(request, *server, seconds); });
  const auto stalled = [&] { return Now() > server->deadline; };
  std::exception_ptr error;
  std::optional<Attempted> done;
  try {
    done = attempt.Wait(stalled);
  } catch (...) {
    error = std::current_exception();
  }
  server->finished = true;
  done || error ? thread.join() : thread.detach();
  if (error) std::rethrow_exception(error);
  return done;
}

}  // namespace tiebreak
