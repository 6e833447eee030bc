#include "drill/faults/injector.hpp"

#include <boost/asio/steady_timer.hpp>

namespace outboxlab::live::drill {
namespace {

using namespace std::chrono_literals;
using action = wire::treatment::action;

/// Long enough for a program to make its next calls, though the one before has not been answered.
constexpr sim::duration a_moment = 250ms;

constexpr auto crashed_in_stall = sim::built_in({"crashed-in-stall", "CRASHES, and what has stalled never arrives"});

constexpr const char* held_by_stranger =
    "the process that makes the call is not one that `run` has started, so the drill may not signal it; start the "
    "program itself, and not through a daemon such as Docker's or systemd";

/// A forked child often works on the database connection that its parent has opened. It seldom works on the parent's
/// connection to the broker, as the parent is reading from that.
bool children_use_inherited(server_kind server) { return server == server_kind::database; }

}  // namespace

injector::injector(const sim::plan& planned, surroundings around) : around_(std::move(around)) {
  for (const sim::fault& each : planned.faults) {
    faults_.emplace_back(each);
  }
}

wire::treatment injector::on_arrival(const arrival& call, const wire_point& place) {
  std::optional<wire::treatment> treated;
  for (planned_fault& due : faults_) {
    const sim::fault& fault = due.fault;
    const std::uint32_t times = fault.kind == &faults::crash_loop ? faults::crashes_in_a_loop : 1;
    const bool is_addressed = fault.at == &place && (call.what.messages & set_of(fault.message)) != 0;
    if (!is_addressed || ++due.matches - fault.nth >= times || treated) {
      continue;
    }
    treated = inject(due, call);
    if (treated) {
      due.has_fired = true;
      around_.note({.kind = &sim::events::fault,
                    .message = fault.message,
                    .value = &due - faults_.data(),
                    .node = sim::to_id<sim::node_id>(call.node)});
      calm_from_ = std::max(calm_from_, clock::now() + std::max(fault.length, treated->hold));
      ++strikes_;
    }
  }
  return treated.value_or(wire::treatment{});
}

void injector::on_forward(std::size_t node, const wire::passage& what) {
  for (planned_fault& each : faults_) {
    const bool is_its_error = each.fault.kind == &faults::error && what.is_error && what.was_made_to_fail;
    const bool is_its_copy = each.fault.kind == &faults::duplicate && wire::is_delivery(what.call) &&
                             (what.messages & set_of(each.fault.message)) != 0;
    if (each.has_fired && (is_its_error || is_its_copy) &&
        on_wire(each.fault.at).program == around_.roles.members[node].runs.name) {
      each.miss.clear();
    }
  }
}

bool injector::is_made_by_child(const arrival& call) const {
  const std::shared_ptr<program_life>& life = around_.nodes[call.node]->life();
  return life && !life->children_holding(call.connection, children_use_inherited(call.server)).empty();
}

std::vector<std::string> injector::misses() const {
  std::vector<std::string> found;
  std::ranges::transform(faults_, std::back_inserter(found), &planned_fault::miss);
  return found;
}

std::optional<wire::treatment> injector::inject(planned_fault& due, const arrival& call) {
  const sim::fault& fault = due.fault;
  if (fault.kind == &faults::error) {
    due.miss = "the program was never sent the error";
    return call.what.can_fail ? std::optional(wire::treatment{action::fail}) : std::nullopt;
  }
  if (fault.kind == &faults::duplicate) {
    return deliver_again(due);
  }
  due.miss.clear();
  if (fault.kind == &faults::delay) {
    return wire::treatment{action::forward, fault.length};
  }
  if (fault.kind == &faults::cut || fault.kind == &faults::drop) {
    return wire::treatment{action::cut};
  }
  if (fault.kind == &faults::netsplit) {
    return wire::treatment{action::cut, 0s, [this, &fault, server = call.server] {
                             split(on_wire(fault.at).program, server, fault.length);
                           }};
  }
  std::optional<wire::treatment> treated = inject_into_processes(due, call);
  if (!treated && !due.has_fired && due.miss.empty()) {
    due.miss = "there was no such process to signal";
  }
  return treated;
}

std::optional<wire::treatment> injector::inject_into_processes(planned_fault& due, const arrival& call) {
  const sim::fault& fault = due.fault;
  const auto node = sim::to_id<sim::node_id>(call.node);
  program_node& victim = *around_.nodes[call.node];
  const std::shared_ptr<program_life>& life = victim.life();
  if (fault.kind == &faults::hold_crash) {
    // The stall is a fault even if the program has ended by itself before the crash.
    return wire::treatment{action::cut, a_moment, [this, &due, node, active = call.connection] {
                             around_.note({.kind = &crashed_in_stall, .message = due.fault.message, .node = node});
                             crash(due, number(node), active);
                           }};
  }
  if (!life) {
    return std::nullopt;
  }
  if (fault.kind == &faults::crash || fault.kind == &faults::crash_loop) {
    return crash(due, call.node, call.connection) ? std::optional(wire::treatment{action::cut}) : std::nullopt;
  }
  if (fault.kind == &faults::crash_child) {
    const bool killed = life->kill_children_holding(call.connection, children_use_inherited(call.server));
    return killed ? std::optional(wire::treatment{action::cut}) : std::nullopt;
  }
  if (fault.kind == &faults::sigterm && victim.terminate(call.connection, around_.grace)) {
    return wire::treatment{action::forward, a_moment};
  }
  if (fault.kind == &faults::pause && life->pause(call.connection)) {
    after(fault.length, [this, node, paused = std::weak_ptr(life)] {
      around_.note({.kind = &sim::events::resumed, .node = node});
      if (const auto still_there = paused.lock()) {
        still_there->resume();
      }
    });
    return wire::treatment{action::forward, fault.length};
  }
  due.miss = client_socket_of(call.connection) ? held_by_stranger : "";
  return std::nullopt;
}

std::optional<wire::treatment> injector::deliver_again(planned_fault& due) {
  for (const std::size_t node : around_.roles.copies_of(on_wire(due.fault.at).program)) {
    for (const auto& [messages, delivered] : around_.nodes[node]->status().traffic.deliveries) {
      if ((messages & set_of(due.fault.message)) != 0) {
        around_.publish(delivered);
        due.miss = "the second copy never reached the program";
        return wire::treatment{action::forward, 3 * a_moment};
      }
    }
  }
  return std::nullopt;
}

bool injector::crash(planned_fault& due, std::size_t node, loopback_connection active) const {
  const bool was_running = around_.nodes[node]->kill();
  if (client_socket_of(active)) {
    due.miss = held_by_stranger;
  }
  return was_running;
}

void injector::split(const std::string& program, server_kind server, sim::duration length) {
  for (const std::size_t node : around_.roles.copies_of(program)) {
    std::ranges::for_each(around_.nodes[node]->proxies_to(server), &wire::proxy::close);
    after(length, [this, node, server] {
      around_.note({.kind = &sim::events::reconnected, .node = sim::to_id<sim::node_id>(node)});
      std::ranges::for_each(around_.nodes[node]->proxies_to(server), &wire::proxy::reopen);
    });
  }
}

void injector::after(sim::duration length, std::function<void()> work) const {
  const auto timer = std::make_shared<wire::asio::steady_timer>(around_.io, length);
  timer->async_wait([timer, work = std::move(work)](boost::system::error_code /*never_cancelled*/) { work(); });
}

}  // namespace outboxlab::live::drill
