#include "live/reproduce/call_order.hpp"

#include "model/families/outbox/operations.hpp"
#include "sim/run/run.hpp"

namespace outboxlab::live {
namespace {

class turn_taker final : public sim::wiretap {
 public:
  explicit turn_taker(node_id broker) : broker_(broker) {}

  void taken_up(const sim::call& made) override {
    const bool heartbeat = &made.what() == &operations::upkeep && made.way().server.id() == broker_;
    if (!heartbeat && &made.what() != &operations::receive) {
      unanswered_[&made] = turns.size();
      add(made.way(), made.what(), made.about()).waits = true;
    }
  }

  void answered(const sim::call& made, message_id about) override {
    // A long poll acts when it finds something.
    if (&made.what() == &operations::receive && about != message_id::none) {
      add(made.way(), made.what(), made.about());
    } else if (const auto begun = unanswered_.extract(&made);
               begun && turns[begun.mapped()].call.what == &made.what()) {
      turn& taken = turns[begun.mapped()];
      taken.waits = taken.time < made.way().server.now();
    }
  }

  void hung_up(const sim::route& way) override { add(way, hang_up, message_id::none); }

  std::vector<turn> turns;

 private:
  turn& add(const sim::route& way, const sim::operation& what, message_id about) {
    return turns.emplace_back(turn{{way.client.id(), way.server.id(), &what, about}, way.server.now()});
  }

  node_id broker_;
  std::map<const sim::call*, std::size_t> unanswered_;
};

}  // namespace

std::vector<turn> turns_of(const outbox_model& design, const sim::plan& planned, instant until) {
  turn_taker tap(design.places().broker);
  run(design, planned, {.skip_quiet_time = false, .tap = &tap});
  std::erase_if(tap.turns, [until](const turn& each) { return each.time > until; });
  return std::move(tap.turns);
}

}  // namespace outboxlab::live
