#include "live/reproduce/backend.hpp"

#include <fmt/format.h>

#include "files/output/counts.hpp"
#include "live/reproduce/call_order.hpp"
#include "live/reproduce/limits.hpp"
#include "live/reproduce/real_servers.hpp"
#include "sim/run/execution.hpp"

namespace outboxlab::live {
namespace {

using files::counted;
using enum sim::remark::level;

/// Compares the recorded history with the data in the servers. Any difference makes the run inconclusive.
void compare_with_servers(const sim::history& stored, sim::outcome& ran) {
  struct counts {
    std::uint64_t recorded = 0;
    std::uint64_t stored = 0;
  };
  std::map<std::tuple<std::string_view, message_id, std::uint16_t>, counts> facts;
  const auto count = [&facts](const sim::history& source, std::uint64_t counts::*side) {
    for (const sim::event& each : source) {
      if (each.is(events::committed) || each.is(events::published) || each.is(events::applied) ||
          each.is(events::parked) || each.is(events::dead_lettered)) {
        ++(facts[{each.kind->fact().name, each.message, each.group}].*side);
      }
    }
  };
  count(ran.events, &counts::recorded);
  count(stored, &counts::stored);

  for (const auto& [fact, seen] : facts) {
    if (seen.recorded != seen.stored) {
      ran.remarks.push_back({inconclusive, fmt::format("the history has {} {} {}, but the servers show {}",
                                                       sim::labels{}.label(std::get<1>(fact)), std::get<0>(fact),
                                                       counted(seen.recorded, "time"), seen.stored)});
    }
  }
  ran.remarks.push_back({coverage, fmt::format("Read back from the servers: {}, {} and {}.",
                                               counted(count_of(stored, events::committed), "committed message"),
                                               counted(count_of(stored, events::published), "broker message"),
                                               counted(count_of(stored, events::applied), "effect"))});
}

sim::remark remark_on(const sequencer& call_order, const sim::outline& system) {
  if (call_order.followed() == call_order.calls().size()) {
    return {coverage, fmt::format("All {} of the simulated run reached the servers, in its order.",
                                  counted(call_order.followed(), "call"))};
  }
  const sequenced_call& missed = call_order.calls()[call_order.followed()];
  return {warning,
          fmt::format("the real run left the simulated one after {} of its {} calls, and went on freely: at {} in the "
                      "model, {} made a call ({}) that did not come; on a busy machine, try again",
                      call_order.followed(), call_order.calls().size(), sim::rounded_text(missed.time),
                      system.nodes[number(missed.call.client)], missed.name)};
}

}  // namespace

real_backend::real_backend(design config, addresses where, progress report)
    : design_(std::move(config)),
      simulated_(model_of(topology(design_))),
      where_(std::move(where)),
      report_(std::move(report)) {}

sim::outcome real_backend::run(const sim::plan& planned, sim::run_detail wanted) const {
  const std::vector<sequenced_call> calls = call_order_of(simulated_, planned);
  const duration quiet = quiet_spell(design_);
  const duration expected = (calls.empty() ? 0s : calls.back().time) + quiet;

  real_servers* real = nullptr;
  const design_model on_real_servers =
      model_of(topology(design_), {}, [&](sim::scheduler& scheduler, const topology& whole) {
        auto made = std::make_unique<real_servers>(scheduler, whole, where_, calls);
        real = made.get();
        return made;
      });
  sim::execution running(on_real_servers, planned.faults, {.idle = sim::idling::plain_sleep});
  sim::scheduler& tasks = running.scheduler();
  sequencer& call_order = real->runtime().call_order();

  // Kafka reassigns a dead consumer's partitions only after the session has timed out and a rebalance has run.
  const duration slowest_answer = design_.broker.kind == broker_kind::log ? design_.consumer.session : 0s;
  real->warm_up();
  running.submit(planned.requests);
  running.run({.advance = [&] {
    report_(fmt::format("running: {} s of about {} s", tasks.now() / 1s, expected / 1s + 1));
    real->runtime().run_for(100ms);
    call_order.give_up_if_overdue(slowest_answer);
    if (call_order.sequencing()) {
      tasks.disturbed_until(tasks.now());
    }
    const instant last_activity = running.sites().empty() ? instant{} : running.sites().back().time;
    return tasks.now() > std::max(tasks.calm_from(), last_activity) + quiet && !real->has_work();
  }});

  sim::outcome ran = running.conclude(true, wanted);
  ran.remarks.push_back(remark_on(call_order, simulated_));
  compare_with_servers(real->read_back(), ran);
  return ran;
}

}  // namespace outboxlab::live
