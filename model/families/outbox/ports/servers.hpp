#pragma once

#include <memory>

#include "model/families/outbox/ports/external.hpp"
#include "model/families/outbox/ports/inbox.hpp"
#include "model/families/outbox/ports/outbox.hpp"
#include "model/families/outbox/ports/saga.hpp"
#include "model/workload/request_queue.hpp"
#include "sim/core/plan.hpp"

namespace outboxlab::model::outbox {

/// The databases, the broker and the outside API of one run: simulated ones, or real ones.
///
/// A connection belongs to a node, and leads to the servers of that node's service. The connection outlives the node's
/// crashes, because its calls may still be under way. After a crash it behaves like a new connection.
class server_ports {
 public:
  virtual ~server_ports() = default;

  virtual std::unique_ptr<service_connection> connect_service(sim::node& from) = 0;
  virtual std::unique_ptr<relay_connection> connect_relay(sim::node& from) = 0;
  virtual std::unique_ptr<consumer_connection> connect_consumer(sim::node& from, std::uint16_t group) = 0;
  /// Connects to a service's database in a system. `group` is empty for a node that takes requests.
  virtual std::unique_ptr<saga_connection> connect_saga(sim::node& from, std::optional<std::uint16_t> group) = 0;

  virtual std::unique_ptr<producer> connect_producer(sim::node& from, const sim::operation& publish) = 0;
  /// The broker's check-backs reach the producer through `checks`.
  virtual std::unique_ptr<half_producer> connect_half_producer(sim::node& from,
                                                               request_queue<half_message>& checks) = 0;
  virtual std::unique_ptr<subscription> subscribe(sim::node& from, std::uint16_t group) = 0;
  virtual std::unique_ptr<subscription> subscribe_to_dead_letters(sim::node& from, std::uint16_t group) = 0;

  virtual std::unique_ptr<external_api> connect_outside(sim::node& from) = 0;

  /// Injects a fault that acts on a server, and that is of one of the family's own kinds.
  virtual void inject(const sim::fault& what) = 0;
  /// Records each message that still waits in some server.
  virtual void record_pending() = 0;
  /// What an operator would find of a message, a line for each place to look.
  [[nodiscard]] virtual std::vector<std::string> evidence(message_id about) = 0;
};

}  // namespace outboxlab::model::outbox
