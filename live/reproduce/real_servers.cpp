#include "live/reproduce/real_servers.hpp"

#include <fmt/format.h>

#include "live/kafka/topic.hpp"
#include "live/postgres/connections.hpp"
#include "live/rabbitmq/topic.hpp"

namespace outboxlab::live {

namespace {

std::unique_ptr<real_broker> make_topic(const addresses& where, const design& config, auditing audit) {
  if (config.broker.kind == broker_kind::log) {
    return std::make_unique<kafka::topic>(where.kafka, config);
  }
  return std::make_unique<rabbitmq::topic>(where.amqp, config, audit);
}

}  // namespace

real_servers::real_servers(sim::scheduler& scheduler, const topology& whole, const addresses& where,
                           std::vector<sequenced_call> calls, auditing audit)
    : scheduler_(scheduler),
      design_(whole.shared()),
      nodes_(whole.services.front().nodes),
      broker_(whole.broker),
      tables_(where.postgres, design_),
      topic_(make_topic(where, design_, audit)),
      runtime_(scheduler, std::move(calls)) {
  for (std::uint16_t group = 0; group < design_.consumer.groups; ++group) {
    scheduler.at(broker_).record({.kind = &events::subscribed, .group = group});
  }
}

link real_servers::link_to(node_id server, sim::node& from) {
  return {from, scheduler_.at(server), runtime_, design_.costs.timeout};
}

std::unique_ptr<service_connection> real_servers::connect_service(sim::node& from) {
  return postgres::connect_service(link_to(nodes_.database, from), tables_);
}

std::unique_ptr<relay_connection> real_servers::connect_relay(sim::node& from) {
  return postgres::connect_relay(link_to(nodes_.database, from), tables_);
}

std::unique_ptr<consumer_connection> real_servers::connect_consumer(sim::node& from, std::uint16_t group) {
  return postgres::connect_consumer(link_to(nodes_.consumer_database, from), tables_, design_, group);
}

std::unique_ptr<producer> real_servers::connect_producer(sim::node& from, const sim::operation& publish) {
  link via = link_to(broker_, from);
  via.keeps_order = design_.broker.keeps_send_order;
  return topic_->connect_producer(via, publish);
}

std::unique_ptr<subscription> real_servers::subscribe(sim::node& from, std::uint16_t group) {
  return topic_->subscribe(link_to(broker_, from), group);
}

// The fault is always an unbind, because `require_runnable` rejects the family's other faults.
void real_servers::inject(const sim::fault& what) {
  topic_->unbind();
  scheduler_.when_fault_ends(what.length, [this] { topic_->bind(); });
}

void real_servers::record_pending() {
  read_back_ = tables_.facts();
  std::ranges::copy(topic_->take_facts(), std::back_inserter(read_back_));
  for (const sim::event& each : read_back_) {
    if (events::is_pending(each)) {
      scheduler_.record(each);
    }
  }
}

std::vector<std::string> real_servers::evidence(message_id about) {
  std::vector<std::string> found = tables_.evidence(about);
  found.insert(found.begin() + 1, fmt::format("broker copies: {}", count_of(read_back_, events::published, about)));
  found.push_back(fmt::format("dead letters: {}", count_of(read_back_, events::dead_lettered, about)));
  return found;
}

bool real_servers::has_work() { return topic_->has_work() || std::ranges::any_of(tables_.facts(), events::is_pending); }

std::size_t count_of(const sim::history& facts, const sim::event_kind& kind, std::optional<message_id> about) {
  return static_cast<std::size_t>(std::ranges::count_if(
      facts, [&](const sim::event& each) { return each.is(kind) && about.value_or(each.message) == each.message; }));
}

}  // namespace outboxlab::live
