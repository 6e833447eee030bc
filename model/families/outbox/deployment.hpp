#pragma once

#include "model/broker/broker.hpp"
#include "model/broker/half_store.hpp"
#include "model/families/outbox/layout.hpp"
#include "model/families/outbox/own_actors.hpp"
#include "model/families/outbox/servers/inbox_store.hpp"
#include "model/families/outbox/servers/outbox_store.hpp"
#include "model/families/outbox/servers/outside_service.hpp"
#include "model/workload/request_queue.hpp"
#include "sim/run/model.hpp"

namespace outboxlab::model::outbox {

business_request business_request_of(const sim::request& work, const design& config);

/// Wires a design's actors to simulated servers.
class deployment final : public sim::deployment {
 public:
  deployment(sim::scheduler& scheduler, const design& config, const layout& nodes, const own_actors& own = {});

  void offer(const sim::request& work) override;
  void strike(const sim::fault& what, message_id about) override;
  void conclude() override;
  [[nodiscard]] std::vector<std::string> evidence(message_id about) const override;

  [[nodiscard]] database::engine& service_database() { return outbox_.engine(); }
  [[nodiscard]] database::engine& consumer_database() { return inbox_.engine(); }
  [[nodiscard]] sim::resource& broker_workers() { return broker_.workers(); }

 private:
  /// A node's connections outlive its crashes, which their calls in flight need; each life uses the same ones again.
  struct connection_pool {
    std::vector<std::unique_ptr<consumer_connection>> made;
    std::size_t in_use = 0;
  };

  void add_service(sim::node& host);
  void add_relay(sim::node& host, std::size_t index, const own_actors& own);
  void add_consumer(sim::node& host, std::uint16_t group_index, const own_actors& own);
  void add_listener(sim::node& host);
  void add_janitor(sim::node& host);
  void repeat_request(message_id about);

  template <class Port>
  Port& keep(std::unique_ptr<Port> port) {
    Port& kept = *port;
    ports_.emplace_back(port.release(), [](void* old) { delete static_cast<Port*>(old); });
    return kept;
  }

  sim::scheduler& scheduler_;
  const design& design_;
  const layout& nodes_;
  outbox_store outbox_;
  broker broker_;
  inbox_store inbox_;
  std::optional<outside_service> outside_;
  std::optional<half_store> halves_;
  std::vector<std::unique_ptr<void, void (*)(void*)>> ports_;
  std::vector<request_queue<business_request>*> request_queues_;
  /// With the writer of each; for a client to repeat.
  std::vector<std::pair<business_request, std::size_t>> offered_;
};

}  // namespace outboxlab::model::outbox
