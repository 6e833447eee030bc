#pragma once

#include "model/broker/broker.hpp"
#include "model/broker/half_store.hpp"
#include "model/families/outbox/ports/servers.hpp"
#include "model/families/outbox/servers/inbox_store.hpp"
#include "model/families/outbox/servers/outbox_store.hpp"
#include "model/families/outbox/servers/outside_service.hpp"
#include "model/families/outbox/servers/state_store.hpp"

namespace outboxlab::model::outbox {

class simulated_servers final : public server_ports {
 public:
  /// The topology must outlive this object.
  simulated_servers(sim::scheduler& scheduler, const topology& whole);

  std::unique_ptr<service_connection> connect_service(sim::node& from) override;
  std::unique_ptr<relay_connection> connect_relay(sim::node& from) override;
  std::unique_ptr<consumer_connection> connect_consumer(sim::node& from, std::uint16_t group) override;
  std::unique_ptr<saga_connection> connect_saga(sim::node& from, std::optional<std::uint16_t> group) override;
  std::unique_ptr<producer> connect_producer(sim::node& from, const sim::operation& publish) override;
  std::unique_ptr<half_producer> connect_half_producer(sim::node& from, request_queue<half_message>& checks) override;
  std::unique_ptr<subscription> subscribe(sim::node& from, std::uint16_t group) override;
  std::unique_ptr<subscription> subscribe_to_dead_letters(sim::node& from, std::uint16_t group) override;
  std::unique_ptr<external_api> connect_outside(sim::node& from) override;

  void inject(const sim::fault& what) override;
  void record_pending() override;
  [[nodiscard]] std::vector<std::string> evidence(message_id about) override;

  [[nodiscard]] database::engine& service_database(std::size_t service) { return services_[service]->outbox.engine(); }
  [[nodiscard]] database::engine& consumer_database(std::size_t service) { return services_[service]->inbox.engine(); }
  [[nodiscard]] sim::resource& broker_workers() { return broker_.workers(); }

 private:
  /// The servers of one service.
  struct own_servers {
    own_servers(sim::scheduler& scheduler, const topology& whole, std::size_t index, request_courses& courses);

    const design& config;
    outbox_store outbox;
    /// The consumers' own database. Only a single hop has one.
    std::optional<database::engine> consumers_own;
    inbox_store inbox;
    std::optional<state_store> states;
    std::optional<outside_service> outside;
    std::optional<half_store> halves;
  };

  [[nodiscard]] own_servers& own(const sim::node& from) const {
    return *services_[whole_.placements[number(from.id())].service];
  }
  [[nodiscard]] std::vector<std::string> evidence_of_message(message_id about, std::size_t sender,
                                                             std::size_t topic) const;
  [[nodiscard]] std::vector<std::string> evidence_of_request(message_id request) const;

  const topology& whole_;
  broker broker_;
  request_courses courses_;
  boost::container::small_vector<std::unique_ptr<own_servers>, 1> services_;
};

}  // namespace outboxlab::model::outbox
