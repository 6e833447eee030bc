#pragma once

#include "live/postgres/schema.hpp"
#include "live/runtime/channel.hpp"
#include "live/runtime/real_broker.hpp"
#include "model/families/outbox/ports/servers.hpp"
#include "model/families/outbox/topology.hpp"
#include "servers/process/addresses.hpp"

namespace outboxlab::live {

/// The outbox family's servers on real PostgreSQL, with Kafka for a log and RabbitMQ for a queue. The destructor
/// removes their tables and topic.
class real_servers final : public model::outbox::server_ports {
 public:
  /// Makes the scheduler follow the wall clock. The topology must be a single hop, and must outlive this object.
  real_servers(sim::scheduler& scheduler, const topology& whole, const addresses& where,
               std::vector<sequenced_call> calls = {}, auditing audit = auditing::on);

  std::unique_ptr<service_connection> connect_service(sim::node& from) override;
  std::unique_ptr<relay_connection> connect_relay(sim::node& from) override;
  std::unique_ptr<consumer_connection> connect_consumer(sim::node& from, std::uint16_t group) override;
  std::unique_ptr<producer> connect_producer(sim::node& from, const sim::operation& publish) override;
  std::unique_ptr<subscription> subscribe(sim::node& from, std::uint16_t group) override;

  std::unique_ptr<half_producer> connect_half_producer(sim::node& /*from*/,
                                                       request_queue<half_message>& /*checks*/) override {
    not_offered("a half message");
  }
  std::unique_ptr<subscription> subscribe_to_dead_letters(sim::node& /*from*/, std::uint16_t /*group*/) override {
    not_offered("a listener");
  }
  std::unique_ptr<saga_connection> connect_saga(sim::node& /*from*/, std::optional<std::uint16_t> /*group*/) override {
    not_offered("a system");
  }
  std::unique_ptr<external_api> connect_outside(sim::node& /*from*/) override { not_offered("an outside API"); }

  void inject(const sim::fault& what) override;
  /// Reads everything back from the servers, which empties the queues.
  void record_pending() override;
  [[nodiscard]] std::vector<std::string> evidence(message_id about) override;

  /// Prepares the subscriptions. Call it after the actors have their ports, and before the run.
  void warm_up() { topic_->warm_up(); }

  /// Whether a message still waits in a table or at the broker.
  [[nodiscard]] bool has_work();
  /// What `record_pending` has read.
  [[nodiscard]] const sim::history& read_back() const { return read_back_; }

  [[nodiscard]] real_time& runtime() { return runtime_; }
  [[nodiscard]] postgres::schema& tables() { return tables_; }

 private:
  link link_to(node_id server, sim::node& from);

  sim::scheduler& scheduler_;
  const design& design_;
  const layout& nodes_;
  node_id broker_;
  postgres::schema tables_;
  std::unique_ptr<real_broker> topic_;
  /// Declared after the tables and the topic, so that it is destroyed first. Its coroutines refer to those members.
  real_time runtime_;
  sim::history read_back_;
};

/// How many of the events are of this kind, and about this message if one is given.
std::size_t count_of(const sim::history& facts, const sim::event_kind& kind, std::optional<message_id> about = {});

}  // namespace outboxlab::live
