#include "sim/faults/injector.hpp"

#include "sim/kernel/scheduler.hpp"

namespace outboxlab::sim {
namespace {

node_id victim_of(const fault& what, node_id passer) {
  const bool acts_on_passer =
      what.kind->acts_on == fault_kind::victim::traffic || what.kind->acts_on == fault_kind::victim::task;
  return acts_on_passer ? passer : what.target.value_or(what.node.value_or(passer));
}

}  // namespace

injector::injector(scheduler& target, std::span<const fault> faults, deployment_fault_handler on_deployment_fault)
    : scheduler_(target),
      faults_(faults),
      matches_(faults.size()),
      on_deployment_fault_(std::move(on_deployment_fault)) {
  sites_.reserve(target.keeps_history() ? 128 : 0);
  if (target.keeps_history() || !faults.empty()) {
    target.intercept_with(*this);
  }
}

void injector::start() {
  for (std::size_t index = 0; index < faults_.size(); ++index) {
    const fault& each = faults_[index];
    if (each.at == nullptr) {
      scheduler_.disturbed_until(each.time);
      scheduler_.schedule(each.time, nullptr, [this, index, at = each.node.value_or(node_id{})] {
        disturbance no_traffic;
        inject(index, scheduler_.at(at), message_id::none, no_traffic);
      });
    }
  }
}

disturbance injector::pass(const point& place, node& passer, node& server, message_id about, duration timeout) {
  disturbance injected;
  // Ignore the passes of a repeated turn. The turn may be skipped, and skipping must not change the run.
  if (scheduler_.repeating()) {
    return injected;
  }
  const std::size_t events_before = scheduler_.events().size();
  for (std::size_t index = 0; index < faults_.size(); ++index) {
    const fault& each = faults_[index];
    if (each.is_addressed_to(place, about, passer.id(), server.id()) && scheduler_.now() >= each.time &&
        ++matches_[index] == each.nth) {
      inject(index, passer, about, injected);
      injected.server_crashes |= each.kind == &faults::crash && victim_of(each, passer.id()) == server.id();
    }
  }
  if (injected.has_fault) {
    // The delays at one site add up, and a duplicate of the request comes after all the delays.
    scheduler_.disturbed_until(scheduler_.now() + injected.delay + injected.copy_after.value_or(duration{}));
  }
  if (scheduler_.keeps_history()) {
    sites_.push_back({place.registered, about, passer.id(), server.id(), scheduler_.now(), events_before, timeout});
  }
  return injected;
}

void injector::inject(std::size_t index, node& passer, message_id about, disturbance& injected) {
  const fault& what = faults_[index];
  node& victim = scheduler_.at(victim_of(what, passer.id()));
  victim.changed();
  victim.record({.kind = &events::fault, .message = about, .value = static_cast<std::int64_t>(index)});
  scheduler_.disturbed_until(scheduler_.now() + what.length);
  injected.has_fault = true;

  if (what.kind == &faults::crash) {
    scheduler_.soon(nullptr, [&victim, length = what.length] { victim.crash(length); });
  } else if (what.kind == &faults::pause) {
    victim.pause(what.length);
  } else if (what.kind == &faults::netsplit) {
    victim.split(what.length);
  } else if (what.kind == &faults::clock_skew) {
    victim.skew(what.length);
  } else if (what.kind == &faults::drop) {
    injected.drop = true;
  } else if (what.kind == &faults::error) {
    injected.error = true;
  } else if (what.kind == &faults::delay || what.kind->acts_on == fault_kind::victim::task) {
    injected.delay += what.length;
  } else if (what.kind == &faults::duplicate) {
    injected.copy_after = what.length;
  } else {
    on_deployment_fault_(what, victim.id(), about);
  }
}

}  // namespace outboxlab::sim
