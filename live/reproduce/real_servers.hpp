#pragma once

#include "live/postgres/schema.hpp"
#include "live/rabbitmq/topic.hpp"
#include "live/runtime/real_time.hpp"
#include "live/servers/addresses.hpp"
#include "model/families/outbox/layout.hpp"
#include "model/workload/request_queue.hpp"

namespace outboxlab::live {

/// Wires a design's actors to real servers, as `outbox::real_servers` does to simulated ones. Each life has new
/// connections.
class real_servers {
 public:
  real_servers(const design& config, const addresses& where, std::vector<sim::fault> faults = {},
               std::vector<sequenced_call> calls = {}, rabbitmq::topic::auditing audit = rabbitmq::topic::auditing::on);

  void add_services(const std::vector<sim::request>& requests);
  void add_relays();
  void add_consumers();
  void unbind(duration length);

  [[nodiscard]] real_time& scheduler() { return real_time_; }
  [[nodiscard]] postgres::schema& tables() { return tables_; }
  [[nodiscard]] rabbitmq::topic& queues() { return queues_; }

  /// Connections that last as long as the life.
  service_connection& connect_service(life& from);
  relay_connection& connect_relay(life& from);
  consumer_connection& connect_consumer(life& from, std::uint16_t group);
  producer& connect_producer(life& from, const sim::operation& publish);
  subscription& subscribe(life& from, std::uint16_t group);

 private:
  const design& design_;
  layout nodes_;
  postgres::schema tables_;
  rabbitmq::topic queues_;
  real_time real_time_;
  std::deque<request_queue<business_request>> request_queues_;
};

}  // namespace outboxlab::live
