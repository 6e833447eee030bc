#include "live/reproduce/limits.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "files/input/input_error.hpp"
#include "live/runtime/vocabulary.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/points.hpp"

namespace outboxlab::live {
namespace {

constexpr duration longest_run = 5min;
/// This limit is a little below the usual connection limits of RabbitMQ and PostgreSQL.
constexpr std::size_t most_connections = 90;

using reasons = std::set<std::string>;

void check_design(const design& config, reasons& found) {
  const auto refuse = [&found](bool applies, std::string_view why, std::string_view instead) {
    if (applies) {
      found.insert(fmt::format("{}; try --set {}", why, instead));
    }
  };
  const broker_config& broker = config.broker;
  const bool queue = broker.kind == broker_kind::queue;
  refuse(queue && broker.idempotent_producer, "RabbitMQ has no idempotent producer",
         "broker.idempotent_producer=false");
  refuse(broker.dedupe_window > 0s, "neither Kafka nor RabbitMQ has a dedupe window", "broker.dedupe_window=0s");
  refuse(!queue && config.consumer.retry_at == retry_place::requeue, "Kafka has no delayed delivery",
         "consumer.retry=in-place");
  refuse(!queue && config.consumer.lease_trust > 0s, "Kafka's consumers hold no leases", "consumer.lease_trust=0s");
  refuse(!queue && config.consumer.max_poll > 0s && config.consumer.max_poll < config.consumer.session,
         "librdkafka allows no max_poll below the session",
         "consumer.session=" + sim::exact_text(config.consumer.max_poll));
  refuse(queue && broker.key_groups, "RabbitMQ has no key groups", "broker.key_groups=false");
  refuse(queue && !broker.requeue_on_close, "RabbitMQ takes deliveries back when their connection closes",
         "broker.requeue_on_close=true");
  refuse(config.has_halves(), "neither Kafka nor RabbitMQ has half messages", "service.write=outbox");
  refuse(config.has_outbox() && config.relay.source == source_kind::log,
         "there is no adapter for PostgreSQL's commit log", "relay.source=scan");
  refuse(config.external.enabled, "there is no real outside API", "external.enabled=false");
  refuse(config.cleanup.enabled, "there is no adapter for the janitor", "cleanup.enabled=false");
  refuse(config.has_listener(), "there is no adapter for the dead-letter listener", "consumer.dead_letters=unread");

  refuse(config.consumer.blocks_keys(), "there is no adapter for dead letters that block their keys",
         "consumer.exhausted=dead-letter");
  refuse(config.has_outbox() && config.relay.source == source_kind::scan &&
             config.relay.settle == settle_style::delete_row,
         "the history is checked against the outbox's rows, so they must stay", "relay.settle=mark");

  const std::size_t connections = config.requests.writers * config.service.pool + 2 * config.relay.count +
                                  config.consumer.groups * config.consumer.count * (config.consumer.threads + 2);
  if (connections > most_connections) {
    found.insert(fmt::format(
        "it could open {} connections, and the limit is {}; use fewer writers, relays, consumers or threads",
        connections, most_connections));
  }
}

void check_faults(const design& config, const scenarios::replayed& simulated, reasons& found) {
  for (const sim::fault& each : simulated.planned.faults) {
    if (each.kind == &sim::faults::clock_skew) {
      found.insert("a clock-skew fault would need a server's own clock; search again without it in faults.kinds");
    } else if (sim::same_point(each.at, &points::database_before_lock)) {
      found.insert("database.before-lock lies inside one statement, where a real server cannot be held");
    } else if (each.kind->acts_on == sim::fault_kind::victim::deployment &&
               (each.kind != &faults::unbind || config.broker.kind == broker_kind::log)) {
      found.insert(
          fmt::format("the fault {} has no adapter; search again without it in faults.kinds", each.kind->name));
    }
  }
  const topology whole(config);
  const layout& nodes = whole.services.front().nodes;
  for (const sim::event& each : simulated.ran.events) {
    const bool server =
        each.node == nodes.database || each.node == whole.broker || each.node == nodes.consumer_database;
    if (server && each.is(sim::events::fault) &&
        simulated.planned.faults[static_cast<std::size_t>(each.value)].kind == &sim::faults::crash) {
      found.insert(
          fmt::format("it crashes the {}, and real servers are never stopped; in the file, make that a netsplit",
                      whole.nodes.names()[number(each.node)]));
    }
  }
}

void check_length(const design& config, duration progress_timeout, const scenarios::replayed& simulated,
                  reasons& found) {
  const sim::history& events = simulated.ran.events;
  const bool gets_stuck = std::ranges::any_of(events, events::is_pending);
  duration length = events.back().time + (gets_stuck ? progress_timeout : 0s);
  for (const sim::fault& each : simulated.planned.faults) {
    length = std::max(length, each.time + each.length);
  }
  length += quiet_spell(config);
  if (length > longest_run) {
    found.insert(
        fmt::format("it would take {}, and the limit is {}; shorten the faults and timers, or search again with --set "
                    "faults.longest=1m",
                    sim::rounded_text(length), sim::rounded_text(longest_run)));
  }
}

}  // namespace

void require_runnable(const scenarios::scenario& subject, const scenarios::replayed& simulated) {
  if (subject.system->has_rules()) {
    throw files::input_error(subject.from.name,
                             "live runs a single hop, and has no tables for the states of a system's services; to test "
                             "real services, use `drill`");
  }
  if (!is_outbox(*subject.family)) {
    throw files::input_error(
        subject.from.name,
        fmt::format("only the outbox family runs on real servers, and this is of the family {}", subject.family->name));
  }
  reasons found;
  const design config = topology(subject.values, subject.system).shared();
  check_design(config, found);
  check_faults(config, simulated, found);
  check_length(config, subject.model->progress_timeout, simulated, found);
  if (!found.empty()) {
    throw files::input_error(subject.from.name,
                             fmt::format("this cannot run on real servers:\n  - {}", fmt::join(found, "\n  - ")));
  }
}

duration quiet_spell(const design& config) {
  const duration longest_wait =
      std::max({config.relay.poll, config.consumer.poll, std::ranges::max(config.relay.publisher.retry.backoff),
                std::ranges::max(config.consumer.retry.backoff)});
  return config.costs.timeout + config.costs.handler + longest_wait + 200ms;
}

}  // namespace outboxlab::live
