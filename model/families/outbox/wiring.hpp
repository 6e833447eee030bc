#pragma once

#include "model/families/outbox/actors/drain.hpp"
#include "model/families/outbox/actors/saga.hpp"
#include "model/families/outbox/own_actors.hpp"
#include "model/families/outbox/ports/servers.hpp"
#include "model/families/outbox/topology.hpp"

namespace outboxlab::model::outbox {

/// One node's actors, and their connections to the servers.
class wired_node {
 public:
  /// Sets up the node's actors, which run from its next start. All arguments must outlive this object.
  wired_node(sim::node& host, server_ports& backing, const topology& whole, const own_actors& own);
  wired_node(const wired_node&) = delete;
  wired_node& operator=(const wired_node&) = delete;
  ~wired_node() = default;

  /// The node's queue of requests. Null unless the node takes requests.
  [[nodiscard]] request_queue<business_request>* requests() const { return requests_; }
  [[nodiscard]] drain& work() { return drain_; }

  awaitable<void> leave_groups();

 private:
  /// A node's connections of one type. After a restart, the node reuses them in the same order.
  template <class Connection>
  struct pool {
    std::vector<Connection> made;
    std::size_t in_use = 0;
    std::uint32_t life = 0;
  };

  /// The connections of one thread of a service in a multi-service system.
  struct saga_connections {
    saga_connection* states;
    producer* broker;
  };

  void add_half_producer();
  void add_writer();
  void add_relay(std::size_t index);
  void add_consumer(std::uint16_t group);
  void add_timeout_poller();
  void add_janitor();
  void add_listener();

  template <class Make>
  void run_from(instant time, Make make);
  template <class Connection, class Connect>
  Connection take(pool<Connection>& from, Connect connect);
  template <class Port>
  Port& keep(std::unique_ptr<Port> port);

  saga_connections connect_saga(std::optional<std::uint16_t> group);
  saga_ports ports_on(saga_connections connected);
  handler_ports saga_handler_on(saga_connections connected, trigger_kind kind);
  outside_caller new_outside_caller();

  sim::node& host_;
  server_ports& servers_;
  const topology& whole_;
  const own_actors& own_;
  const placement& roles_;
  const placed_service& service_;
  const design& design_ = service_.config;
  drain drain_;
  boost::container::small_vector<std::unique_ptr<void, void (*)(void*)>, 4> ports_;
  boost::container::small_vector<subscription*, 2> subscriptions_;
  request_queue<business_request>* requests_ = nullptr;
  half_producer* halves_ = nullptr;
  external_api* outside_ = nullptr;
  std::uint32_t threads_made_ = 0;
};

}  // namespace outboxlab::model::outbox
