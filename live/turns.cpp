#include "live/turns.hpp"

#include "model/outbox/servers/operations.hpp"
#include "sim/run.hpp"

namespace outboxlab::live {

std::vector<turn> turns_of(const outbox_model& design, const sim::plan& planned, instant until) {
  std::vector<turn> turns;
  std::map<const sim::call*, std::size_t> last_turn_of;
  const auto listen = [&](const sim::call& made, sim::call_phase phase, message_id about) {
    const sim::node& server = made.way().server;
    const bool heartbeat = &made.what() == &operations::upkeep && server.id() == design.places().broker;
    if (heartbeat || server.now() > until) {
      return;
    }
    const turn next{made.way().client.id(), &made.what(), made.about(), server.now()};
    if (&made.what() == &operations::receive) {
      // A long poll acts when it finds something.
      if (phase == sim::call_phase::answered && about != message_id::none) {
        turns.push_back(next);
      }
    } else if (phase == sim::call_phase::taken_up) {
      last_turn_of[&made] = turns.size();
      turns.emplace_back(next).waits = true;
    } else {
      turn& begun = turns[last_turn_of.at(&made)];
      begun.waits = begun.time < server.now();
    }
  };
  run(design, planned, {.skip_quiet_time = false, .tap = listen});
  return turns;
}

}  // namespace outboxlab::live
