#include "live/reproduce/real_servers.hpp"

#include "live/postgres/connections.hpp"
#include "live/rabbitmq/clients.hpp"
#include "model/families/outbox/actors/consumer.hpp"
#include "model/families/outbox/actors/relay.hpp"
#include "model/families/outbox/actors/service.hpp"
#include "model/families/outbox/deployment.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/operations.hpp"

namespace outboxlab::live {

real_servers::real_servers(const design& config, const addresses& where, std::vector<sim::fault> faults,
                           std::vector<sequenced_call> calls, rabbitmq::topic::auditing audit)
    : design_(config),
      nodes_(config),
      tables_(where.postgres, config),
      queues_(where.amqp, config, audit),
      real_time_(nodes_.all.names().size(), std::move(faults), std::move(calls)) {
  // Of the family's own faults, `require_runnable` lets through only unbind.
  real_time_.on_deployment_fault([this](const sim::fault& what) { unbind(what.length); });
}

void real_servers::unbind(duration length) {
  queues_.unbind();
  real_time_.at(real_time_.now() + length, [this] { queues_.bind(); });
}

void real_servers::add_services(const std::vector<sim::request>& requests) {
  for (const node_id each : nodes_.services) {
    real_time_.at(each).on_start([this, &requests = request_queues_.emplace_back(real_time_.at(each))](life& host) {
      const service_ports ports{host, connect_service(host), connect_producer(host, operations::service_publish),
                                nullptr};
      host.spawn(host.keep(std::make_unique<service>(ports, requests, design_.service)).run());
    });
  }
  for (const sim::request& each : requests) {
    real_time_.disturbed_until(each.at);
    real_time_.at(each.at, [this, each] {
      request_queues_[number(each.node) - number(nodes_.services.front())].offer(business_request_of(each, design_));
    });
  }
}

void real_servers::add_relays() {
  for (std::size_t index = 0; index < nodes_.relays.size(); ++index) {
    real_time_.at(nodes_.relays[index]).on_start([this, index](life& host) {
      const relay_ports ports{host, connect_relay(host), connect_relay(host),
                              connect_producer(host, operations::relay_publish)};
      host.spawn(host.keep(std::make_unique<relay>(ports, design_.relay, index)).run());
    });
  }
}

void real_servers::add_consumers() {
  for (std::uint16_t group = 0; group < design_.consumer.groups; ++group) {
    real_time_.at(nodes_.broker).record({.kind = &events::subscribed, .group = group});
  }
  for (std::size_t index = 0; index < nodes_.consumers.size(); ++index) {
    const auto group = static_cast<std::uint16_t>(index / design_.consumer.count);
    real_time_.at(nodes_.consumers[index]).on_start([this, group](life& host) {
      const auto connect = [this, &host, group]() -> consumer_connection& { return connect_consumer(host, group); };
      const consumer_ports ports{host, subscribe(host, group), connect, nullptr, 0};
      host.spawn(host.keep(std::make_unique<consumer>(ports, design_)).run());
    });
  }
}

service_connection& real_servers::connect_service(life& from) {
  return from.keep(postgres::connect_service(from, real_time_.at(nodes_.database), tables_, design_));
}

relay_connection& real_servers::connect_relay(life& from) {
  return from.keep(postgres::connect_relay(from, real_time_.at(nodes_.database), tables_, design_));
}

consumer_connection& real_servers::connect_consumer(life& from, std::uint16_t group) {
  return from.keep(postgres::connect_consumer(from, real_time_.at(nodes_.consumer_database), tables_, design_, group));
}

producer& real_servers::connect_producer(life& from, const sim::operation& publish) {
  return from.keep(rabbitmq::connect_producer(from, real_time_.at(nodes_.broker), queues_, design_, publish));
}

subscription& real_servers::subscribe(life& from, std::uint16_t group) {
  return from.keep(rabbitmq::subscribe(from, real_time_.at(nodes_.broker), queues_, design_, group));
}

}  // namespace outboxlab::live
