#include "live/reproduce/call_order.hpp"

#include "sim/kernel/hooks.hpp"
#include "sim/kernel/node.hpp"
#include "sim/run/simulator.hpp"

namespace outboxlab::live {
namespace {

class call_recorder final : public sim::call_observer {
 public:
  explicit call_recorder(node_id broker) : broker_(broker) {}

  void on_request(const sim::observed_call& made) override {
    const bool heartbeat = made.what == operations::upkeep && made.server.id() == broker_;
    if (!heartbeat && !made.what.is_long_poll) {
      unanswered_[made.identity] = calls.size();
      add(made.client, made.server, made.what, made.about).waits = true;
    }
  }

  void on_reply(const sim::observed_call& made, message_id about) override {
    // A long poll takes its place in the order when it finds something, not when it begins.
    if (made.what.is_long_poll && about != message_id::none) {
      add(made.client, made.server, made.what, made.about);
    } else if (const auto begun = unanswered_.extract(made.identity);
               begun && calls[begun.mapped()].call.operation == made.what.request.id) {
      sequenced_call& answered = calls[begun.mapped()];
      answered.waits = answered.time < made.server.now();
    }
  }

  void on_hang_up(const sim::node& client, const sim::node& server) override {
    add(client, server, hang_up, message_id::none);
  }

  std::vector<sequenced_call> calls;

 private:
  sequenced_call& add(const sim::node& client, const sim::node& server, const sim::operation& what, message_id about) {
    return calls.emplace_back(
        sequenced_call{{client.id(), server.id(), what.request.id, about}, what.request.name, server.now()});
  }

  node_id broker_;
  std::map<const void*, std::size_t> unanswered_;
};

}  // namespace

std::vector<sequenced_call> call_order_of(const sim::model& simulated, const sim::plan& planned) {
  call_recorder recorder(simulated.node_named("broker").value());
  const sim::outcome ran = run(simulated, planned, {.idle = sim::idling::take_every_turn, .calls = &recorder});
  std::erase_if(recorder.calls, [&ran](const sequenced_call& each) { return each.time > ran.events.back().time; });
  return std::move(recorder.calls);
}

}  // namespace outboxlab::live
