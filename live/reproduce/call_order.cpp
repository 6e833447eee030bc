#include "live/reproduce/call_order.hpp"

#include "model/families/outbox/operations.hpp"
#include "sim/run/run.hpp"

namespace outboxlab::live {
namespace {

class call_recorder final : public sim::call_observer {
 public:
  explicit call_recorder(node_id broker) : broker_(broker) {}

  void on_request(const sim::call& made) override {
    const bool heartbeat = made.what() == operations::upkeep && made.link().server.id() == broker_;
    if (!heartbeat && !made.what().is_long_poll) {
      unanswered_[&made] = calls.size();
      add(made.link(), made.what(), made.about()).waits = true;
    }
  }

  void on_reply(const sim::call& made, message_id about) override {
    // A long poll acts when it finds something.
    if (made.what().is_long_poll && about != message_id::none) {
      add(made.link(), made.what(), made.about());
    } else if (const auto begun = unanswered_.extract(&made);
               begun && *calls[begun.mapped()].call.what == made.what()) {
      sequenced_call& taken = calls[begun.mapped()];
      taken.waits = taken.time < made.link().server.now();
    }
  }

  void on_hang_up(const sim::link& link) override { add(link, hang_up, message_id::none); }

  std::vector<sequenced_call> calls;

 private:
  sequenced_call& add(const sim::link& link, const sim::operation& what, message_id about) {
    return calls.emplace_back(sequenced_call{{link.client.id(), link.server.id(), &what, about}, link.server.now()});
  }

  node_id broker_;
  std::map<const sim::call*, std::size_t> unanswered_;
};

}  // namespace

std::vector<sequenced_call> call_order_of(const outbox_model& design, const sim::plan& planned, instant until) {
  call_recorder tap(design.places().broker);
  run(design, planned, {.skip_quiet_time = false, .tap = &tap});
  std::erase_if(tap.calls, [until](const sequenced_call& each) { return each.time > until; });
  return std::move(tap.calls);
}

}  // namespace outboxlab::live
