#pragma once

#include "model/broker/broker.hpp"
#include "model/broker/half_store.hpp"
#include "model/families/outbox/design.hpp"
#include "model/families/outbox/layout.hpp"
#include "model/families/outbox/ports/servers.hpp"
#include "model/families/outbox/servers/inbox_store.hpp"
#include "model/families/outbox/servers/outbox_store.hpp"
#include "model/families/outbox/servers/outside_service.hpp"

namespace outboxlab::model::outbox {

class simulated_servers final : public servers {
 public:
  /// The design must outlive this.
  simulated_servers(sim::scheduler& scheduler, const design& config, const layout& nodes);

  std::unique_ptr<service_connection> connect_service(sim::node& from) override;
  std::unique_ptr<relay_connection> connect_relay(sim::node& from) override;
  std::unique_ptr<consumer_connection> connect_consumer(sim::node& from, std::uint16_t group) override;
  std::unique_ptr<producer> connect_producer(sim::node& from, const sim::operation& publish) override;
  std::unique_ptr<half_producer> connect_half_producer(sim::node& from, request_queue<half_message>& checks) override;
  std::unique_ptr<subscription> subscribe(sim::node& from, std::uint16_t group) override;
  std::unique_ptr<subscription> subscribe_to_dead_letters(sim::node& from, std::uint16_t group) override;
  std::unique_ptr<external_api> connect_outside(sim::node& from) override;

  void strike(const sim::fault& what) override;
  void record_pending() override;
  [[nodiscard]] std::vector<std::string> evidence(message_id about) override;

  [[nodiscard]] database::engine& service_database() { return outbox_.engine(); }
  [[nodiscard]] database::engine& consumer_database() { return inbox_.engine(); }
  [[nodiscard]] sim::resource& broker_workers() { return broker_.workers(); }

 private:
  const design& design_;
  outbox_store outbox_;
  broker broker_;
  inbox_store inbox_;
  std::optional<outside_service> outside_;
  std::optional<half_store> halves_;
};

}  // namespace outboxlab::model::outbox
