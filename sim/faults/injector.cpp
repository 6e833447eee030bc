#include "sim/faults/injector.hpp"

#include "sim/kernel/scheduler.hpp"

namespace outboxlab::sim {

void disturbance::add(const fault& what) {
  drop = drop || what.kind == &faults::drop;
  error = error || what.kind == &faults::error;
  if (what.kind == &faults::delay) {
    delay += what.length;
  } else if (what.kind == &faults::duplicate) {
    copy_after = what.length;
  }
}

node_id victim_of(const fault& what, node_id passer) {
  const bool strikes_traffic = what.kind->strikes == fault_kind::victim::traffic;
  return strikes_traffic ? passer : what.target.value_or(what.node.value_or(passer));
}

injector::injector(scheduler& scheduler, std::span<const fault> faults, bool keep_sites)
    : scheduler_(scheduler), faults_(faults), triggers_(faults), keep_sites_(keep_sites) {
  sites_.reserve(keep_sites ? 128 : 0);
}

void injector::start() {
  for (std::size_t index = 0; index < faults_.size(); ++index) {
    const fault& each = faults_[index];
    if (each.at == nullptr) {
      scheduler_.disturbed_until(each.time);
      scheduler_.at(each.time, nullptr, [this, index, at = each.node.value_or(node_id{})] {
        disturbance no_traffic;
        strike(index, scheduler_.at(at), message_id::none, no_traffic);
      });
    }
  }
}

disturbance injector::pass_site(const point& place, node& passer, node& server, message_id about) {
  disturbance injected;
  // Repeats may be skipped, so they must not count.
  if (scheduler_.repeating()) {
    return injected;
  }
  const std::size_t events_before = scheduler_.events().size();
  triggers_.pass(place, about, passer.id(), server.id(), [&](std::size_t index) {
    const fault& each = faults_[index];
    strike(index, passer, about, injected);
    injected.server_crashes |= each.kind == &faults::crash && victim_of(each, passer.id()) == server.id();
  });
  if (keep_sites_) {
    sites_.push_back({place.registered, about, passer.id(), server.id(), scheduler_.now(), events_before});
  }
  return injected;
}

void injector::strike(std::size_t index, node& passer, message_id about, disturbance& injected) {
  const fault& what = faults_[index];
  node& victim = scheduler_.at(victim_of(what, passer.id()));
  victim.changed();
  victim.record({.kind = &events::fault, .message = about, .value = static_cast<std::int64_t>(index)});
  scheduler_.disturbed_until(scheduler_.now() + what.length);
  injected.struck = true;

  if (what.kind == &faults::crash) {
    scheduler_.soon(nullptr, [&victim, length = what.length] { victim.crash(length); });
  } else if (what.kind == &faults::pause) {
    victim.pause(what.length);
  } else if (what.kind == &faults::netsplit) {
    victim.split(what.length);
  } else if (what.kind == &faults::clock_skew) {
    victim.skew(what.length);
  } else if (what.kind->strikes == fault_kind::victim::traffic) {
    injected.add(what);
  } else {
    deployment_fault_(what, about);
  }
}

}  // namespace outboxlab::sim
