#include "model/families/outbox/servers/simulated_servers.hpp"

#include "model/families/outbox/points.hpp"
#include "model/families/outbox/servers/outbox_connections.hpp"
#include "model/families/outbox/servers/saga_connection.hpp"
#include "model/sagas/ids.hpp"

namespace outboxlab::model::outbox {

simulated_servers::own_servers::own_servers(sim::scheduler& scheduler, const topology& whole, std::size_t index,
                                            request_courses& courses)
    : config(whole.services[index].config),
      outbox(scheduler.at(whole.services[index].nodes.database), config),
      inbox(whole.system->has_rules()
                ? outbox.engine()
                : consumers_own.emplace(scheduler.at(whole.services[index].nodes.consumer_database),
                                        database::engine_config{.connections = config.database.connections,
                                                                .pools_handlers = config.database.pools_handlers}),
            config, whole.groups.size()) {
  if (whole.system->has_rules()) {
    states.emplace(outbox.engine(), whole, index, courses);
  }
  if (const std::optional<node_id> api = whole.services[index].nodes.external) {
    outside.emplace(scheduler.at(*api), config, whole.system->services[index].can_be_refused() ? &courses : nullptr);
  }
}

simulated_servers::simulated_servers(sim::scheduler& scheduler, const topology& whole)
    : whole_(whole), broker_(scheduler.at(whole.broker), whole.topics) {
  for (const placed_service& each : whole.services) {
    services_.push_back(std::make_unique<own_servers>(scheduler, whole, services_.size(), courses_));
    if (each.config.has_halves()) {
      services_.back()->halves.emplace(broker_, each.sending);
    }
  }
}

std::unique_ptr<service_connection> simulated_servers::connect_service(sim::node& from) {
  return outbox::connect_service(from, own(from).outbox, own(from).config.costs);
}

std::unique_ptr<relay_connection> simulated_servers::connect_relay(sim::node& from) {
  return outbox::connect_relay(from, own(from).outbox, own(from).config.costs);
}

std::unique_ptr<consumer_connection> simulated_servers::connect_consumer(sim::node& from, std::uint16_t group) {
  return outbox::connect_consumer(from, own(from).inbox, own(from).config.costs, group);
}

std::unique_ptr<saga_connection> simulated_servers::connect_saga(sim::node& from, std::optional<std::uint16_t> group) {
  own_servers& to = own(from);
  return outbox::connect_saga(from, to.inbox, *to.states, to.outbox, to.config.costs, group);
}

std::unique_ptr<producer> simulated_servers::connect_producer(sim::node& from, const sim::operation& publish) {
  return model::connect_producer(from, broker_, whole_.service_at(from.id()).sending, publish);
}

std::unique_ptr<half_producer> simulated_servers::connect_half_producer(sim::node& from,
                                                                        request_queue<half_message>& checks) {
  return own(from).halves->connect(from, checks);
}

std::unique_ptr<subscription> simulated_servers::subscribe(sim::node& from, std::uint16_t group) {
  topic& read = *broker_.topics()[whole_.groups[group].topic];
  return model::subscribe(from, read, read.readers()[whole_.groups[group].reader]);
}

std::unique_ptr<subscription> simulated_servers::subscribe_to_dead_letters(sim::node& from, std::uint16_t group) {
  topic& read = *broker_.topics()[whole_.groups[group].topic];
  return model::subscribe_to_dead_letters(from, read, read.readers()[whole_.groups[group].reader]);
}

std::unique_ptr<external_api> simulated_servers::connect_outside(sim::node& from) {
  return own(from).outside->connect(from);
}

void simulated_servers::inject(const sim::fault& what) {
  if (what.kind == &faults::failover && what.target == whole_.broker) {
    broker_.host().scheduler().soon(nullptr, [this, outage = what.length] {
      broker_.host().crash(outage);
      std::ranges::for_each(broker_.topics(), &topic::fail_over);
    });
    return;
  }
  if (what.kind == &faults::failover) {
    const std::size_t service = what.target ? whole_.placements[number(*what.target)].service : 0;
    services_[service]->outbox.fail_over(what.length);
    return;
  }
  for (const std::unique_ptr<topic>& each : broker_.topics()) {
    if (what.kind == &faults::resize) {
      each->resize();
    } else if (what.kind == &faults::unbind) {
      each->unbind(what.length);
    } else if (what.kind == &faults::redrive_dead_letters) {
      each->redrive_dead_letters(what.length);
    } else {
      each->redrive();
    }
  }
}

void simulated_servers::record_pending() {
  std::ranges::for_each(services_, [](const auto& each) { each->outbox.record_pending(); });
  std::ranges::for_each(broker_.topics(), &topic::record_pending);
  for (const auto& each : services_) {
    each->inbox.record_pending();
    if (each->halves) {
      each->halves->record_pending();
    }
  }
}

std::vector<std::string> simulated_servers::evidence(message_id about) {
  if (!whole_.system->has_rules()) {
    return evidence_of_message(about, 0, 0);
  }
  if (const std::optional<std::size_t> emission = sagas::emission_of(about)) {
    const sagas::emission& sent = whole_.system->emissions[*emission];
    return evidence_of_message(about, sent.sender, whole_.system->topic_of(sent));
  }
  return evidence_of_request(request_of(about));
}

std::vector<std::string> simulated_servers::evidence_of_message(message_id about, std::size_t sender,
                                                                std::size_t topic) const {
  const own_servers& from = *services_[sender];
  std::vector<std::string> found;
  if (from.halves) {
    found.push_back(from.halves->evidence(about));
  }
  if (from.config.has_outbox()) {
    found.push_back(from.outbox.evidence(about));
  }
  std::ptrdiff_t inbox_rows = 0;
  for (const auto& each : services_) {
    inbox_rows += each->inbox.rows_for(about);
  }
  const std::vector<std::string> in_broker = broker_.topics()[topic]->evidence(about);
  found.insert(found.end(), {in_broker.front(), fmt::format("inbox rows: {}", inbox_rows), in_broker.back()});
  if (from.outside && !whole_.system->has_rules()) {
    found.push_back(from.outside->evidence(about));
  }
  return found;
}

std::vector<std::string> simulated_servers::evidence_of_request(message_id request) const {
  std::vector<std::string> found;
  for (std::size_t index = 0; index < services_.size(); ++index) {
    const own_servers& each = *services_[index];
    found.push_back(each.states->evidence(request) +
                    (each.outside ? " (" + each.outside->evidence(sagas::action_id(request, index)) + ")" : ""));
  }
  return found;
}

}  // namespace outboxlab::model::outbox
