#include "sim/injector.hpp"

#include "sim/simulation.hpp"

namespace outboxlab::sim {

namespace {

node_id victim_of(const fault& what, node_id passer) {
  const bool strikes_traffic = what.kind->strikes == fault_kind::victim::traffic;
  return strikes_traffic ? passer : what.target.value_or(what.node.value_or(passer));
}

}  // namespace

injector::injector(simulation& world, std::span<const fault> faults, bool keep_sites)
    : world_(world), faults_(faults), passes_(faults.size()), keep_sites_(keep_sites) {
  sites_.reserve(keep_sites ? 128 : 0);
}

void injector::start() {
  for (std::size_t index = 0; index < faults_.size(); ++index) {
    const fault& each = faults_[index];
    if (each.at == nullptr) {
      world_.disturbed_until(each.time);
      world_.at(each.time, nullptr, [this, index, at = each.node.value_or(node_id{})] {
        disturbance no_traffic;
        strike(index, world_.at(at), message_id::none, no_traffic);
      });
    }
  }
}

disturbance injector::pass_site(const point& place, node& passer, node& server, message_id about) {
  disturbance befell;
  // Repeats may be skipped, so they must not count.
  if (world_.repeating()) {
    return befell;
  }
  const std::size_t events_before = world_.events().size();
  for (std::size_t index = 0; index < faults_.size(); ++index) {
    const fault& each = faults_[index];
    const bool matches = each.at == &place && (each.message == about || each.message == message_id::none) &&
                         (!each.node || each.node == passer.id() || each.node == server.id());
    if (matches && ++passes_[index] == each.nth) {
      strike(index, passer, about, befell);
      befell.server_crashes |= each.kind == &faults::crash && victim_of(each, passer.id()) == server.id();
    }
  }
  if (keep_sites_) {
    sites_.push_back({&place, about, passer.id(), server.id(), world_.now(), events_before});
  }
  return befell;
}

void injector::strike(std::size_t index, node& passer, message_id about, disturbance& befell) {
  const fault& what = faults_[index];
  node& victim = world_.at(victim_of(what, passer.id()));
  victim.changed();
  victim.record({.kind = &events::fault, .message = about, .value = static_cast<std::int64_t>(index)});
  world_.disturbed_until(world_.now() + what.length);
  befell.struck = true;

  if (what.kind == &faults::crash) {
    world_.soon(nullptr, [&victim, length = what.length] { victim.crash(length); });
  } else if (what.kind == &faults::pause) {
    victim.pause(what.length);
  } else if (what.kind == &faults::netsplit) {
    victim.split(what.length);
  } else if (what.kind == &faults::clock_skew) {
    victim.skew(what.length);
  } else if (what.kind == &faults::delay) {
    befell.delay += what.length;
  } else if (what.kind == &faults::duplicate) {
    befell.copy_after = what.length;
  } else if (what.kind == &faults::drop) {
    befell.drop = true;
  } else if (what.kind == &faults::error) {
    befell.error = true;
  } else {
    world_fault_(what, about);
  }
}

}  // namespace outboxlab::sim
