#include "model/families/outbox/deployment.hpp"

#include "model/families/outbox/actors/check_responder.hpp"
#include "model/families/outbox/actors/consumer.hpp"
#include "model/families/outbox/actors/dead_letter_listener.hpp"
#include "model/families/outbox/actors/janitor.hpp"
#include "model/families/outbox/actors/relay.hpp"
#include "model/families/outbox/actors/service.hpp"
#include "model/families/outbox/operations.hpp"
#include "model/families/outbox/points.hpp"
#include "sim/kernel/scheduler.hpp"

namespace outboxlab::model::outbox {
namespace {

business_request business_request_of(const sim::request& work, const design& config) {
  business_request placed{work.id, work.key, work.id, work.messages, static_cast<request_kind>(work.kind)};
  // With forget_rate = 0 even a saved "forget" request writes its row, so that this remedy works on a replay file.
  if (placed.kind == request_kind::forget && config.service.forget_rate == 0) {
    placed.kind = request_kind::commit;
  }
  return placed;
}

class outbox_deployment final : public sim::deployment {
 public:
  outbox_deployment(sim::scheduler& scheduler, std::unique_ptr<servers> backing, const design& config,
                    const layout& nodes, const own_actors& own)
      : scheduler_(scheduler), servers_(std::move(backing)), design_(config), nodes_(nodes), own_(own) {
    ports_.reserve(4 * nodes.all.names().size());
    for (const node_id each : nodes.services) {
      add_service(scheduler.at(each));
    }
    for (std::size_t index = 0; index < nodes.relays.size(); ++index) {
      add_relay(scheduler.at(nodes.relays[index]), index);
    }
    for (std::size_t index = 0; index < nodes.consumers.size(); ++index) {
      add_consumer(scheduler.at(nodes.consumers[index]), static_cast<std::uint16_t>(index / config.consumer.count));
    }
    if (nodes.janitor) {
      add_janitor(scheduler.at(*nodes.janitor));
    }
    if (nodes.listener) {
      add_listener(scheduler.at(*nodes.listener));
    }
  }

  void offer(const sim::request& work) override {
    const business_request placed = business_request_of(work, design_);
    const std::size_t writer = number(work.node) - number(nodes_.services.front());
    if (scheduler_.keeps_history()) {
      offered_.emplace_back(placed, writer);
    }
    request_queues_[writer]->offer(placed);
  }

  void strike(const sim::fault& what, message_id about) override {
    if (what.kind == &faults::client_retry) {
      repeat_request(about);
    } else {
      servers_->strike(what);
    }
  }

  void conclude() override { servers_->record_pending(); }

  [[nodiscard]] std::vector<std::string> evidence(message_id about) const override { return servers_->evidence(about); }

 private:
  /// A restarted consumer takes the connections of its last life again, in the same order.
  struct connection_pool {
    std::vector<std::unique_ptr<consumer_connection>> made;
    std::size_t in_use = 0;
  };

  void add_service(sim::node& host) {
    auto& requests = keep(std::make_unique<request_queue<business_request>>(host));
    request_queues_.push_back(&requests);
    half_producer* halves = nullptr;
    if (design_.has_halves()) {
      auto& checks = keep(std::make_unique<request_queue<half_message>>(host));
      service_connection& database = keep(servers_->connect_service(host));
      halves = &keep(servers_->connect_half_producer(host, checks));
      host.on_start([this, &host, &checks, &database, halves] {
        host.spawn(answer_checks(host, checks, database, *halves, design_.half.check));
      });
    }
    const service_ports ports{host, keep(servers_->connect_service(host)),
                              keep(servers_->connect_producer(host, operations::service_publish)), halves};
    host.run([this, ports, &requests] { return std::make_shared<service>(ports, requests, design_.service); });
  }

  void add_relay(sim::node& host, std::size_t index) {
    relay_connection& first = keep(servers_->connect_relay(host));
    const relay_ports ports{host, first, design_.relay.renew ? keep(servers_->connect_relay(host)) : first,
                            keep(servers_->connect_producer(host, operations::relay_publish))};
    if (own_.relay) {
      host.on_start([this, &host, ports, index] {
        host.spawn(own_.relay({host, ports.database, ports.broker, index}));
      });
      return;
    }
    host.run([this, ports, index] { return std::make_shared<relay>(ports, design_.relay, index); });
  }

  void add_consumer(sim::node& host, std::uint16_t group) {
    subscription& source = keep(servers_->subscribe(host, group));
    if (own_.consumer) {
      const consumer_context ports{host, source, keep(servers_->connect_consumer(host, group))};
      host.on_start([this, &host, ports] { host.spawn(own_.consumer(ports)); });
      return;
    }
    external_api* outside = design_.external.enabled && group == 0 ? &keep(servers_->connect_outside(host)) : nullptr;
    connection_pool& pool = keep(std::make_unique<connection_pool>());
    const auto connect = [this, &host, &pool, group]() -> consumer_connection& {
      if (pool.in_use == pool.made.size()) {
        pool.made.push_back(servers_->connect_consumer(host, group));
      }
      return *pool.made[pool.in_use++];
    };
    host.run([this, &host, &source, outside, &pool, connect] {
      pool.in_use = 0;
      const auto identity =
          static_cast<std::uint16_t>(host.incarnation() * nodes_.all.names().size() + number(host.id()));
      return std::make_shared<consumer>(consumer_ports{host, source, connect, outside, identity}, design_);
    });
  }

  void add_janitor(sim::node& host) {
    if (design_.cleanup.enabled) {
      relay_connection& outbox = keep(servers_->connect_relay(host));
      consumer_connection& inbox = keep(servers_->connect_consumer(host, 0));
      host.on_start([this, &host, &outbox, &inbox] { host.spawn(sweep(host, outbox, inbox, design_.cleanup)); });
    }
    if (design_.external.guarded_by(guard_kind::reconcile)) {
      consumer_connection& effects = keep(servers_->connect_consumer(host, 0));
      external_api& outside = keep(servers_->connect_outside(host));
      host.on_start([this, &host, &effects, &outside] {
        host.spawn(reconcile(host, effects, outside, design_.external.reconcile_every));
      });
    }
  }

  void add_listener(sim::node& host) {
    for (std::uint16_t group = 0; group < design_.consumer.groups; ++group) {
      subscription& letters = keep(servers_->subscribe_to_dead_letters(host, group));
      consumer_connection& database = keep(servers_->connect_consumer(host, group));
      host.on_start(
          [&host, &letters, &database, group] { host.spawn(listen_for_dead_letters(host, letters, database, group)); });
    }
  }

  /// The repeat's id is the original's plus 1000 whatever else is in the plan, so that later faults can address it.
  void repeat_request(message_id about) {
    constexpr std::size_t id_step = 1000;
    const auto id_of = [](const auto& each) { return each.first.id; };
    const auto original = std::ranges::find(offered_, about, id_of);
    if (original == offered_.end()) {
      return;
    }
    auto repeat = *original;
    while (std::ranges::count(offered_, repeat.first.id, id_of) > 0) {
      repeat.first.id = to_id<message_id>(number(repeat.first.id) + id_step);
    }
    offered_.push_back(repeat);
    request_queues_[repeat.second]->offer(repeat.first);
  }

  template <class Port>
  Port& keep(std::unique_ptr<Port> port) {
    Port& kept = *port;
    ports_.emplace_back(port.release(), [](void* old) { delete static_cast<Port*>(old); });
    return kept;
  }

  sim::scheduler& scheduler_;
  std::unique_ptr<servers> servers_;
  const design& design_;
  const layout& nodes_;
  const own_actors& own_;
  std::vector<std::unique_ptr<void, void (*)(void*)>> ports_;
  std::vector<request_queue<business_request>*> request_queues_;
  /// Each request so far, with the writer that took it, for a client to repeat.
  std::vector<std::pair<business_request, std::size_t>> offered_;
};

}  // namespace

std::unique_ptr<sim::deployment> deploy(sim::scheduler& scheduler, std::unique_ptr<servers> backing,
                                        const design& config, const layout& nodes, const own_actors& own) {
  return std::make_unique<outbox_deployment>(scheduler, std::move(backing), config, nodes, own);
}

}  // namespace outboxlab::model::outbox
