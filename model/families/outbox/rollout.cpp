#include "model/families/outbox/rollout.hpp"

#include "model/families/outbox/events.hpp"
#include "sim/kernel/scheduler.hpp"

namespace outboxlab::model::outbox {

void rollouts::begin(node_id first, duration overlap, bool at_once) {
  const std::optional<std::size_t> fleet = whole_.placements[number(first)].fleet;
  if (!fleet || under_way_.contains(*fleet)) {
    return;
  }
  std::vector<node_id> left;
  for (const node_id each : whole_.fleets[*fleet]) {
    left.insert(left.begin(), serving_for(each));
  }
  std::ranges::stable_partition(left, [&](node_id each) { return each != first && successor_of(each) != first; });
  under_way_[*fleet] = {std::move(left), overlap};
  // A node cannot be stopped from inside one of its own tasks.
  scheduler_.soon(nullptr, [this, fleet, wait = at_once ? 0s : overlap] { start_next(*fleet, wait); });
}

// NOLINTBEGIN(misc-no-recursion): each round has one node less
void rollouts::start_next(std::size_t fleet, duration overlap) {
  const node_id old = under_way_.at(fleet).left.back();
  sim::node& fresh = scheduler_.at(successor_of(old));
  wired_(fresh.id()).work() = {};
  fresh.record({.kind = &events::joined, .value = static_cast<std::int64_t>(number(old))});
  fresh.start();
  if (overlap == 0s) {
    terminate(fleet);
    return;
  }
  scheduler_.disturbed_until(scheduler_.now() + overlap);
  scheduler_.when_fault_ends(overlap, [this, fleet] { terminate(fleet); });
}

void rollouts::terminate(std::size_t fleet) {
  const node_id old = under_way_.at(fleet).left.back();
  replaced_.insert(old);
  replaced_.erase(successor_of(old));
  if (request_queue<business_request>* waiting = wired_(old).requests()) {
    waiting->hand_over_to(*wired_(successor_of(old)).requests());
  }
  sim::node& host = scheduler_.at(old);
  const deploy_config& config = whole_.service_at(old).config.deploy;
  if (!config.drain || !host.up()) {
    remove(fleet, old, {&events::terminated});
    return;
  }
  host.record({&events::draining});
  wired_(old).work().request([this, &host, fleet] { host.spawn(exit_in_order(fleet, host.id())); });
  scheduler_.disturbed_until(scheduler_.now() + config.grace);
  scheduler_.when_fault_ends(config.grace, [this, fleet, old, grace = config.grace, count = ++terminations_[old]] {
    if (terminations_[old] == count) {
      remove(fleet, old, {.kind = &events::killed, .value = grace.count()});
    }
  });
}

awaitable<void> rollouts::exit_in_order(std::size_t fleet, node_id old) {
  co_await wired_(old).leave_groups();
  scheduler_.soon(nullptr, [this, fleet, old] { remove(fleet, old, {&events::drained}); });
}

void rollouts::remove(std::size_t fleet, node_id old, const sim::event& how) {
  const auto found = under_way_.find(fleet);
  if (found == under_way_.end() || found->second.left.back() != old) {
    return;
  }
  sim::node& host = scheduler_.at(old);
  host.changed();
  host.record(how);
  host.retire();
  scheduler_.disturbed_until(scheduler_.now());
  ++terminations_[old];
  found->second.left.pop_back();
  if (found->second.left.empty()) {
    under_way_.erase(found);
  } else {
    start_next(fleet, found->second.overlap);
  }
}

// NOLINTEND(misc-no-recursion)

}  // namespace outboxlab::model::outbox
