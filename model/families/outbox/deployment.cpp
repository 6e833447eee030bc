#include "model/families/outbox/deployment.hpp"

#include "model/families/outbox/actors/check_responder.hpp"
#include "model/families/outbox/actors/consumer.hpp"
#include "model/families/outbox/actors/dead_letter_listener.hpp"
#include "model/families/outbox/actors/janitor.hpp"
#include "model/families/outbox/actors/relay.hpp"
#include "model/families/outbox/actors/service.hpp"
#include "model/families/outbox/points.hpp"
#include "model/families/outbox/servers/outbox_connections.hpp"

namespace outboxlab::model::outbox {

deployment::deployment(sim::scheduler& scheduler, const design& config, const layout& nodes, const own_actors& own)
    : scheduler_(scheduler),
      design_(config),
      nodes_(nodes),
      outbox_(scheduler.at(nodes.database), config),
      broker_(scheduler.at(nodes.broker), config),
      inbox_(scheduler.at(nodes.consumer_database), config) {
  ports_.reserve(4 * nodes.all.names().size());
  if (nodes.external) {
    outside_.emplace(scheduler.at(*nodes.external), config);
  }
  if (config.has_halves()) {
    halves_.emplace(broker_, config);
  }
  for (const node_id each : nodes.services) {
    add_service(scheduler.at(each));
  }
  for (std::size_t index = 0; index < nodes.relays.size(); ++index) {
    add_relay(scheduler.at(nodes.relays[index]), index, own);
  }
  for (std::size_t index = 0; index < nodes.consumers.size(); ++index) {
    add_consumer(scheduler.at(nodes.consumers[index]), static_cast<std::uint16_t>(index / config.consumer.count), own);
  }
  if (nodes.janitor) {
    add_janitor(scheduler.at(*nodes.janitor));
  }
  if (nodes.listener) {
    add_listener(scheduler.at(*nodes.listener));
  }
}

void deployment::add_service(sim::node& host) {
  request_queue<business_request>& requests = keep(std::make_unique<request_queue<business_request>>(host));
  request_queues_.push_back(&requests);
  half_producer* halves = nullptr;
  if (halves_) {
    request_queue<half_message>& checks = keep(std::make_unique<request_queue<half_message>>(host));
    service_connection& database = keep(connect_service(host, outbox_, design_.costs));
    halves = &keep(halves_->connect(host, checks));
    host.on_start([this, &host, &checks, &database, halves] {
      host.spawn(answer_checks(host, checks, database, *halves, design_.half.check));
    });
  }
  const service_ports ports{host, keep(connect_service(host, outbox_, design_.costs)),
                            keep(connect_producer(host, broker_, design_.costs, operations::service_publish)), halves};
  host.run([this, ports, &requests] { return std::make_shared<service>(ports, requests, design_.service); });
}

void deployment::add_relay(sim::node& host, std::size_t index, const own_actors& own) {
  relay_connection& first = keep(connect_relay(host, outbox_, design_.costs));
  const relay_ports ports{host, first, design_.relay.renew ? keep(connect_relay(host, outbox_, design_.costs)) : first,
                          keep(connect_producer(host, broker_, design_.costs, operations::relay_publish))};
  if (own.relay) {
    host.on_start([&host, &own, ports, index] { host.spawn(own.relay({host, ports.database, ports.broker, index})); });
    return;
  }
  host.run([this, ports, index] { return std::make_shared<relay>(ports, design_.relay, index); });
}

void deployment::add_consumer(sim::node& host, std::uint16_t group_index, const own_actors& own) {
  subscription& source = keep(subscribe(host, broker_, design_, group_index));
  if (own.consumer) {
    const consumer_context ports{host, source, keep(connect_consumer(host, inbox_, design_.costs, group_index))};
    host.on_start([&host, &own, ports] { host.spawn(own.consumer(ports)); });
    return;
  }
  external_api* outside = outside_ && group_index == 0 ? &keep(outside_->connect(host)) : nullptr;
  connection_pool& pool = keep(std::make_unique<connection_pool>());
  const auto connect = [this, &host, &pool, group_index]() -> consumer_connection& {
    if (pool.in_use == pool.made.size()) {
      pool.made.push_back(connect_consumer(host, inbox_, design_.costs, group_index));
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

void deployment::add_janitor(sim::node& host) {
  if (design_.cleanup.enabled) {
    relay_connection& outbox = keep(connect_relay(host, outbox_, design_.costs));
    consumer_connection& inbox = keep(connect_consumer(host, inbox_, design_.costs, 0));
    host.on_start([this, &host, &outbox, &inbox] { host.spawn(sweep(host, outbox, inbox, design_.cleanup)); });
  }
  if (outside_ && design_.external.guard == guard_kind::reconcile) {
    consumer_connection& effects = keep(connect_consumer(host, inbox_, design_.costs, 0));
    external_api& outside = keep(outside_->connect(host));
    host.on_start([this, &host, &effects, &outside] {
      host.spawn(reconcile(host, effects, outside, design_.external.reconcile_every));
    });
  }
}

void deployment::add_listener(sim::node& host) {
  for (std::uint16_t index = 0; index < design_.consumer.groups; ++index) {
    subscription& letters = keep(subscribe_to_dead_letters(host, broker_, design_, index));
    consumer_connection& database = keep(connect_consumer(host, inbox_, design_.costs, index));
    host.on_start(
        [&host, &letters, &database, index] { host.spawn(listen_for_dead_letters(host, letters, database, index)); });
  }
}

business_request business_request_of(const sim::request& work, const design& config) {
  business_request placed{work.id, work.key, work.id, work.messages, static_cast<request_kind>(work.kind)};
  // A design whose code never forgets has mended this request too, so that a remedy can be tried on a replay file.
  if (placed.kind == request_kind::forget && config.service.forget_rate == 0) {
    placed.kind = request_kind::commit;
  }
  return placed;
}

void deployment::offer(const sim::request& work) {
  const business_request placed = business_request_of(work, design_);
  const std::size_t writer = number(work.node) - number(nodes_.services.front());
  if (scheduler_.keeps_history()) {
    offered_.emplace_back(placed, writer);
  }
  request_queues_[writer]->offer(placed);
}

// The new id follows from the old, so that faults can address the repeat in any plan.
void deployment::repeat_request(message_id about) {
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

void deployment::strike(const sim::fault& what, message_id about) {
  if (what.kind == &faults::resize) {
    broker_.resize();
  } else if (what.kind == &faults::unbind) {
    broker_.unbind(what.length);
  } else if (what.kind == &faults::redrive) {
    broker_.redrive();
  } else {
    repeat_request(about);
  }
}

void deployment::conclude() {
  outbox_.record_pending();
  broker_.record_pending();
  inbox_.record_pending();
  if (halves_) {
    halves_->record_pending();
  }
}

std::vector<std::string> deployment::evidence(message_id about) const {
  std::vector<std::string> found = broker_.evidence(about);
  found.insert(found.begin() + 1, inbox_.evidence(about));
  if (design_.has_outbox()) {
    found.insert(found.begin(), outbox_.evidence(about));
  }
  if (halves_) {
    found.insert(found.begin(), halves_->evidence(about));
  }
  if (outside_) {
    found.push_back(outside_->evidence(about));
  }
  return found;
}

}  // namespace outboxlab::model::outbox
