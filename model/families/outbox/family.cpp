#include "model/families/outbox/family.hpp"

#include <fmt/format.h>

#include "model/families/outbox/claims/claims.hpp"
#include "model/families/outbox/deployment.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/points.hpp"
#include "model/families/outbox/servers/simulated_servers.hpp"
#include "model/families/outbox/timers.hpp"

namespace outboxlab::model::outbox {
namespace {

workload workload_of(const design& config, const layout& nodes) {
  const auto kind = [](request_kind kind) { return static_cast<std::uint8_t>(kind); };
  const duration poll = config.has_outbox() ? config.relay.poll : 200ms;
  return {.config = config.workload,
          .entry_nodes = nodes.services,
          .messages_per_request = static_cast<std::uint32_t>(config.requests.per_transaction),
          .special_kinds = {{kind(request_kind::rollback), 0, config.workload.rollback_rate},
                            {kind(request_kind::forget), 0, config.has_outbox() ? config.service.forget_rate : 0},
                            {kind(request_kind::poison), config.requests.poison, 0},
                            {kind(request_kind::unpublishable), config.requests.unpublishable, 0}},
          .lulls = {poll + poll / 4, 2 * poll + poll / 4, config.costs.timeout + poll}};
}

std::vector<const sim::point*> steps_of(const design& config, const own_actors& own) {
  using namespace points;
  std::vector<const sim::point*> steps;
  const auto add = [&steps](bool present, std::initializer_list<const sim::point*> some) {
    steps.insert(steps.end(), some.begin(), present ? some.end() : some.begin());
  };
  add(config.has_halves(), {&service_after_half});
  add(config.follows_transaction_ids() && config.service.lock_key == lock_timing::before_outbox,
      {&database_before_lock});
  add(config.has_outbox(), {&service_between_writes});
  add(true, {&service_before_commit, &service_after_commit});
  add(config.has_outbox() && !own.relay, {&relay_after_fetch, &relay_after_publish, &relay_after_mark});
  add(!own.consumer, {&consumer_after_receive, &consumer_before_commit, &consumer_after_commit});
  add(config.cleanup.enabled, {&janitor_after_delete});
  return steps;
}

std::vector<std::string_view> default_claims_of(const design& config) {
  std::vector<std::string_view> names{"at-least-once", "no-phantom", "effect-once", "key-order"};
  if (config.external.enabled) {
    names.emplace_back("external-once");
  }
  if (config.has_listener()) {
    names.emplace_back("dead-letters-seen");
  }
  return names;
}

std::vector<std::string_view> inapplicable_claims_of(const design& config, const own_actors& own) {
  std::vector<std::string_view> names;
  if (!config.external.enabled) {
    names = {"external-once", "no-orphan-action"};
  }
  const consumer_config& consumer = config.consumer;
  if (!own.consumer && (consumer.retry.max_attempts == 0 || consumer.exhausted == exhaustion_policy::drop)) {
    names.emplace_back("dead-letters-seen");
  }
  return names;
}

std::vector<std::string> unreached_timers_of(const design& config) {
  std::vector<std::string> unreached;
  for (const timer& each : timers_of(config)) {
    if (!each.condition.empty() && each.length >= config.faults.longest) {
      unreached.push_back(fmt::format(fmt::runtime(each.condition), sim::exact_text(each.length)));
    }
  }
  return unreached;
}

hazards hazards_of(const design& config, const own_actors& own) {
  const auto kind = [](request_kind kind) { return static_cast<std::uint8_t>(kind); };
  hazards found;
  // A user's consumer knows nothing of poison.
  if (config.requests.poison == 0 && !own.consumer) {
    found.bad_messages.push_back({kind(request_kind::poison), "workload.poison", "a handler always fails"});
  }
  if (config.requests.unpublishable == 0) {
    found.bad_messages.push_back(
        {kind(request_kind::unpublishable), "workload.unpublishable", "a message cannot be published"});
  }
  found.slow_steps = {{&points::consumer_after_receive, "a handler takes"},
                      {&points::consumer_before_commit, "a handler takes"},
                      {&points::relay_after_fetch, "a publish takes"},
                      {&points::relay_after_publish, "a publish takes"}};
  found.batch = config.has_outbox() ? config.relay.batch : 0;
  if (config.broker.kind == broker_kind::log && config.broker.unroutable == unroutable_policy::give_back) {
    found.foreign_faults.push_back(&faults::unbind);
  }
  if (config.broker.kind == broker_kind::queue) {
    found.foreign_faults.push_back(&faults::resize);
  }
  return found;
}

std::vector<std::string> unfilled_batch(std::size_t batch, const sim::probe_set& probes) {
  if (probes.contains(events::batch_filled.id)) {
    return {};
  }
  return {
      fmt::format("no batch of {} was ever filled; to try full batches, lower relay.batch or raise "
                  "workload.messages and workload.keys",
                  batch)};
}

}  // namespace

design_model model_of(design config, own_actors own, server_factory make_servers) {
  validate(config);
  const layout nodes(config);
  design_model made;
  made.nodes = nodes.all.names();
  made.claims = claims();
  made.judge = judge;
  made.steps = steps_of(config, own);
  std::ranges::transform(timers_of(config), std::back_inserter(made.timers), &timer::length);
  made.progress_timeout = progress_timeout_of(config);
  made.use_workload(workload_of(config, nodes));
  made.bounds = bounds_of(config.faults, faults::all);
  made.default_claims = default_claims_of(config);
  made.inapplicable_claims = inapplicable_claims_of(config, own);
  made.sign_of_work = &events::committed;
  made.unreached_timers = unreached_timers_of(config);
  made.beyond = hazards_of(config, own);
  if (config.broker.ties_deliveries_to_connections()) {
    made.conditions.emplace_back(
        "a crashed consumer's connection closes before the consumer is back; for a machine that dies in silence, set "
        "broker.requeue_on_close = false");
  }
  if (config.has_outbox() && !own.relay) {
    made.blind_spots = std::bind_front(unfilled_batch, config.relay.batch);
  }
  made.deploy = [config = std::move(config), nodes, own = std::move(own),
                 make_servers = std::move(make_servers)](sim::scheduler& scheduler) {
    return deploy(scheduler,
                  make_servers ? make_servers(scheduler, config, nodes)
                               : std::make_unique<simulated_servers>(scheduler, config, nodes),
                  config, nodes, own);
  };
  return made;
}

const family& outbox_family() {
  static const family instance{.name = "outbox",
                               .claims = claims(),
                               .faults = {faults::all.begin(), faults::all.end()},
                               .request_kinds = {"commit", "rollback", "forget", "poison", "unpublishable"},
                               .settings = settings_of<design>(),
                               .build = [](const values& given) { return model_of(design_from<design>(given)); }};
  return instance;
}

}  // namespace outboxlab::model::outbox
