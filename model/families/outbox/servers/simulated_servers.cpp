#include "model/families/outbox/servers/simulated_servers.hpp"

#include "model/families/outbox/points.hpp"
#include "model/families/outbox/servers/outbox_connections.hpp"

namespace outboxlab::model::outbox {

simulated_servers::simulated_servers(sim::scheduler& scheduler, const design& config, const layout& nodes)
    : design_(config),
      outbox_(scheduler.at(nodes.database), config),
      broker_(scheduler.at(nodes.broker), config.topic()),
      inbox_(scheduler.at(nodes.consumer_database), config) {
  if (nodes.external) {
    outside_.emplace(scheduler.at(*nodes.external), config);
  }
  if (config.has_halves()) {
    halves_.emplace(broker_);
  }
}

std::unique_ptr<service_connection> simulated_servers::connect_service(sim::node& from) {
  return outbox::connect_service(from, outbox_, design_.costs);
}

std::unique_ptr<relay_connection> simulated_servers::connect_relay(sim::node& from) {
  return outbox::connect_relay(from, outbox_, design_.costs);
}

std::unique_ptr<consumer_connection> simulated_servers::connect_consumer(sim::node& from, std::uint16_t group) {
  return outbox::connect_consumer(from, inbox_, design_.costs, group);
}

std::unique_ptr<producer> simulated_servers::connect_producer(sim::node& from, const sim::operation& publish) {
  return model::connect_producer(from, broker_, publish);
}

std::unique_ptr<half_producer> simulated_servers::connect_half_producer(sim::node& from,
                                                                        request_queue<half_message>& checks) {
  return halves_->connect(from, checks);
}

std::unique_ptr<subscription> simulated_servers::subscribe(sim::node& from, std::uint16_t group) {
  return model::subscribe(from, broker_, group);
}

std::unique_ptr<subscription> simulated_servers::subscribe_to_dead_letters(sim::node& from, std::uint16_t group) {
  return model::subscribe_to_dead_letters(from, broker_, group);
}

std::unique_ptr<external_api> simulated_servers::connect_outside(sim::node& from) { return outside_->connect(from); }

void simulated_servers::strike(const sim::fault& what) {
  if (what.kind == &faults::resize) {
    broker_.resize();
  } else if (what.kind == &faults::unbind) {
    broker_.unbind(what.length);
  } else if (what.kind == &faults::failover) {
    outbox_.fail_over(what.length);
  } else {
    broker_.redrive();
  }
}

void simulated_servers::record_pending() {
  outbox_.record_pending();
  broker_.record_pending();
  inbox_.record_pending();
  if (halves_) {
    halves_->record_pending();
  }
}

std::vector<std::string> simulated_servers::evidence(message_id about) {
  std::vector<std::string> found = broker_.evidence(about);
  found.insert(found.begin() + 1, inbox_.evidence(about));
  if (design_.has_outbox()) {
    found.insert(found.begin(), outbox_.evidence(about));
  }
  if (halves_) {
    found.insert(found.begin(), halves_->evidence(about));
  }
  if (outside_) {
    found.push_back(outside_->evidence(about));
  }
  return found;
}

}  // namespace outboxlab::model::outbox
