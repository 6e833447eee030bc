#include "model/families/outbox/hazards.hpp"

#include "model/families/outbox/points.hpp"

namespace outboxlab::model::outbox {

hazards hazards_of(const topology& whole, const own_actors& own) {
  hazards found;
  // A user's own consumer does not know about poison messages.
  if (whole.shared().requests.poison == 0 && !own.consumer) {
    found.bad_messages.push_back({as_planned(request_kind::poison), "workload.poison", "a handler always fails"});
  }
  if (whole.shared().requests.unpublishable == 0) {
    found.bad_messages.push_back(
        {as_planned(request_kind::unpublishable), "workload.unpublishable", "a message cannot be published"});
  }
  found.slow_steps = {{&points::consumer_after_receive, "a handler takes"},
                      {&points::consumer_before_commit, "a handler takes"},
                      {&points::relay_after_fetch, "a publish takes"},
                      {&points::relay_after_publish, "a publish takes"}};
  for (const placed_service& each : whole.services) {
    found.batch = std::max(found.batch, each.nodes.relays.empty() ? 0 : each.config.relay.batch);
  }

  const auto foreign_if_all = [&](const sim::fault_kind& fault, const auto& is_immune) {
    if (std::ranges::all_of(whole.services, is_immune, &placed_service::config)) {
      found.foreign_faults.push_back(&fault);
    }
  };
  foreign_if_all(faults::unbind, [](const design& each) {
    return each.broker.kind == broker_kind::log && each.broker.unroutable == unroutable_policy::give_back;
  });
  foreign_if_all(faults::resize, [](const design& each) { return each.broker.kind == broker_kind::queue; });
  foreign_if_all(faults::redrive_dead_letters,
                 [&own](const design& each) { return !each.consumer.makes_dead_letters() && !own.consumer; });
  // A service keeps one state for each request, so it refuses a client's retry of that request.
  if (whole.system->has_rules()) {
    found.foreign_faults.push_back(&faults::client_retry);
  }
  // The messages for a service that is gone never arrive. That is no news, but how the other services end is.
  found.only_claim_broken_by[&faults::gone] = "consistent";
  if (whole.system->outcomes.empty() || std::ranges::all_of(whole.system->services, &sagas::service::starts)) {
    found.foreign_faults.push_back(&faults::gone);
  }
  return found;
}

void list_victims(const topology& whole, design_model& into) {
  for (const placed_service& each : whole.services) {
    into.fault_targets.emplace_back(&faults::failover, each.nodes.database);
    into.possible_victims[&faults::failover].push_back(each.nodes.database);
  }
  for (std::size_t index = 0; index < whole.services.size(); ++index) {
    into.possible_victims[&faults::gone].push_back(whole.services[index].nodes.database);
    if (!whole.system->services[index].starts()) {
      into.fault_targets.emplace_back(&faults::gone, whole.services[index].nodes.database);
    }
  }
  into.possible_victims[&faults::failover].push_back(whole.broker);
  // With acks from all replicas, a failover of the broker is only a crash.
  if (std::ranges::any_of(whole.topics, [](const topic_config& each) { return each.broker.confirms_early(); })) {
    into.fault_targets.emplace_back(&faults::failover, whole.broker);
  }
  // Without a target, a deploy sends SIGTERM at once to the node that passes the step. With a target, the old and new
  // nodes first run together for the overlap.
  into.fault_targets.emplace_back(&faults::deploy, std::nullopt);
  for (const std::vector<node_id>& fleet : whole.fleets) {
    into.fault_targets.emplace_back(&faults::deploy, fleet.front());
    std::ranges::copy(fleet, std::back_inserter(into.possible_victims[&faults::deploy]));
  }
}

}  // namespace outboxlab::model::outbox
