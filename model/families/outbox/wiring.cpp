#include "model/families/outbox/wiring.hpp"

#include "model/families/outbox/actors/consumer/consumer.hpp"
#include "model/families/outbox/actors/consumer/dead_letter_listener.hpp"
#include "model/families/outbox/actors/janitor.hpp"
#include "model/families/outbox/actors/relay/relay.hpp"
#include "model/families/outbox/actors/service/check_responder.hpp"
#include "model/families/outbox/actors/service/service.hpp"
#include "model/families/outbox/operations.hpp"
#include "sim/kernel/scheduler.hpp"

namespace outboxlab::model::outbox {

template <class Port>
Port& wired_node::keep(std::unique_ptr<Port> port) {
  Port& kept = *port;
  ports_.emplace_back(port.release(), [](void* old) { delete static_cast<Port*>(old); });
  return kept;
}

template <class Connection, class Connect>
Connection wired_node::take(pool<Connection>& from, Connect connect) {
  from.in_use = std::exchange(from.life, host_.incarnation()) == host_.incarnation() ? from.in_use : 0;
  if (from.in_use == from.made.size()) {
    from.made.push_back(connect());
  }
  return from.made[from.in_use++];
}

template <class Make>
void wired_node::run_from(instant time, Make make) {
  host_.on_start([this, time, make] {
    if (time <= host_.now()) {
      host_.launch(make);
      return;
    }
    host_.scheduler().disturbed_until(time);
    host_.scheduler().schedule(time, &host_, [this, make] {
      host_.changed();
      host_.launch(make);
    });
  });
}

wired_node::wired_node(sim::node& host, server_ports& backing, const topology& whole, const own_actors& own)
    : host_(host),
      servers_(backing),
      whole_(whole),
      own_(own),
      roles_(whole.placements[number(host.id())]),
      service_(whole.services[roles_.service]) {
  host.on_start([this] { drain_.on_start(); });
  const bool fires_rules = whole.system->has_rules() && (roles_.takes_requests || roles_.consumes);
  if (design_.external.enabled && (fires_rules || std::ranges::count(roles_.groups, 0) > 0)) {
    outside_ = &keep(servers_.connect_outside(host));
  }
  if (design_.has_halves() && (fires_rules || roles_.takes_requests)) {
    add_half_producer();
  }
  if (roles_.takes_requests) {
    requests_ = &keep(std::make_unique<request_queue<business_request>>(host_));
    for (std::size_t writer = 0; writer < design_.service.pool; ++writer) {
      add_writer();
    }
  }
  if (roles_.relay) {
    add_relay(*roles_.relay);
  }
  for (const std::uint16_t group : roles_.groups) {
    add_consumer(group);
  }
  if (roles_.consumes && whole.system->services[roles_.service].has_timeouts()) {
    add_timeout_poller();
  }
  if (host.id() == service_.nodes.janitor) {
    add_janitor();
  }
  if (host.id() == service_.nodes.listener) {
    add_listener();
  }
}

awaitable<void> wired_node::leave_groups() {
  for (subscription* each : subscriptions_) {
    co_await each->close();
  }
}

outside_caller wired_node::new_outside_caller() {
  return {outside_, design_.external, static_cast<std::uint32_t>(number(host_.id()) << 16 | ++threads_made_)};
}

wired_node::saga_connections wired_node::connect_saga(std::optional<std::uint16_t> group) {
  return {&keep(servers_.connect_saga(host_, group)),
          &keep(servers_.connect_producer(host_, operations::service_publish))};
}

saga_ports wired_node::ports_on(saga_connections connected) {
  return {*connected.states,
          make_write_path({host_, connected.states->outbox(), *connected.broker, halves_}, design_.service),
          new_outside_caller(), roles_.service};
}

handler_ports wired_node::saga_handler_on(saga_connections connected, trigger_kind kind) {
  return {host_, connected.states->inbox(), make_saga_logic(ports_on(connected), kind)};
}

void wired_node::add_half_producer() {
  auto& checks = keep(std::make_unique<request_queue<half_message>>(host_));
  service_connection& database = keep(servers_.connect_service(host_));
  halves_ = &keep(servers_.connect_half_producer(host_, checks));
  host_.on_start([this, &checks, &database] {
    host_.spawn(answer_checks(host_, checks, database, *halves_, design_.half.check));
  });
}

void wired_node::add_writer() {
  if (whole_.system->has_rules()) {
    host_.run([this, connected = connect_saga(std::nullopt)] {
      return std::make_shared<service>(service_ports{host_, connected.states->outbox(), *connected.broker, halves_},
                                       *requests_, make_saga_start(ports_on(connected)), drain_);
    });
    return;
  }
  const service_ports ports{host_, keep(servers_.connect_service(host_)),
                            keep(servers_.connect_producer(host_, operations::service_publish)), halves_};
  host_.run([this, ports] {
    return std::make_shared<service>(ports, *requests_, make_write_path(ports, design_.service), drain_);
  });
}

void wired_node::add_relay(std::size_t index) {
  // Leaders share one id, so that a new leader fences the old one. Other relays run side by side, so their ids differ.
  const auto transactional_id = static_cast<std::uint32_t>(
      roles_.service << 8 | (design_.relay.coordination == coordination_kind::leader ? 0 : index));
  relay_connection& first = keep(servers_.connect_relay(host_));
  const relay_ports ports{host_,
                          first,
                          design_.relay.renew ? keep(servers_.connect_relay(host_)) : first,
                          keep(servers_.connect_producer(host_, operations::relay_publish)),
                          drain_,
                          design_.broker.has_transactions() ? std::optional(transactional_id) : std::nullopt};
  if (own_.relay) {
    host_.on_start([this, ports, index] { host_.spawn(own_.relay({host_, ports.database, ports.broker, index})); });
    return;
  }
  run_from(service_.relays_start,
           [this, ports, index] { return std::make_shared<relay>(ports, design_.relay, index); });
}

void wired_node::add_consumer(std::uint16_t group) {
  subscription* joined = &keep(servers_.subscribe(host_, group));
  if (const consumer_config& config = design_.consumer; config.ack == ack_timing::automatic) {
    joined = &keep(auto_committing(host_, *joined, config.auto_commit, config.auto_commit_in,
                                   [this] { return drain_.requested(); }));
  }
  subscription& source = *subscriptions_.emplace_back(joined);
  if (own_.consumer) {
    const consumer_context ports{host_, source, keep(servers_.connect_consumer(host_, group))};
    host_.on_start([this, ports] { host_.spawn(own_.consumer(ports)); });
    return;
  }
  const auto connect = [this, &plain = keep(std::make_unique<pool<consumer_connection*>>()),
                        group]() -> consumer_connection& {
    return *take(plain, [&] { return &keep(servers_.connect_consumer(host_, group)); });
  };
  std::function<handler_ports()> equip_thread = [this, connect] {
    consumer_connection& database = connect();
    return handler_ports{host_, database, make_plain_logic(database, new_outside_caller())};
  };
  if (whole_.system->has_rules()) {
    equip_thread = [this, &threads = keep(std::make_unique<pool<saga_connections>>()), group] {
      return saga_handler_on(take(threads, [&] { return connect_saga(group); }), trigger_kind::message);
    };
  }
  run_from(service_.consumers_start, [this, ports = consumer_ports{host_, source, connect, equip_thread, drain_}] {
    return std::make_shared<consumer>(ports, design_);
  });
}

void wired_node::add_timeout_poller() {
  host_.run([this, connected = connect_saga(0)] {
    return std::make_shared<timeout_poller>(effect(saga_handler_on(connected, trigger_kind::timeout), design_),
                                            *connected.states, timeout_poll_of(whole_.system->services[roles_.service]),
                                            drain_);
  });
}

void wired_node::add_janitor() {
  if (design_.cleanup.enabled) {
    relay_connection& outbox = keep(servers_.connect_relay(host_));
    consumer_connection& inbox = keep(servers_.connect_consumer(host_, 0));
    host_.on_start([this, &outbox, &inbox] { host_.spawn(sweep(host_, outbox, inbox, design_.cleanup)); });
  }
  if (!design_.external.guarded_by(guard_kind::reconcile)) {
    return;
  }
  action_lister list_actions;
  if (whole_.system->has_rules()) {
    list_actions = [&states = keep(servers_.connect_saga(host_, 0))] { return states.list_actions(); };
  } else {
    list_actions = [&effects = keep(servers_.connect_consumer(host_, 0))] { return actions_for_effects(effects); };
  }
  host_.on_start([this, list_actions, &outside = keep(servers_.connect_outside(host_))] {
    host_.spawn(reconcile(host_, list_actions, outside, design_.external.reconcile_every));
  });
}

void wired_node::add_listener() {
  for (const std::uint16_t group : service_.groups) {
    subscription& letters = keep(servers_.subscribe_to_dead_letters(host_, group));
    consumer_connection& database = keep(servers_.connect_consumer(host_, group));
    host_.on_start(
        [this, &letters, &database, group] { host_.spawn(listen_for_dead_letters(host_, letters, database, group)); });
  }
}

}  // namespace outboxlab::model::outbox
