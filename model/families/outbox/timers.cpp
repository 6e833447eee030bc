#include "model/families/outbox/timers.hpp"

#include "model/families/outbox/actors/saga.hpp"
#include "model/families/outbox/points.hpp"

namespace outboxlab::model::outbox {
namespace {

class timer_list {
 public:
  void add(bool applies, duration length, bool delays_recovery, std::string_view condition = {}) {
    if (applies && length > 0s) {
      timers.push_back({length, delays_recovery, condition});
    }
  }

  /// Adds one timer for all attempts together. If the server does not answer, each attempt also waits for its timeout.
  void add_attempts(const retry_policy& retry, duration timeout, std::string_view condition) {
    const auto attempts = static_cast<duration::rep>(retry.max_attempts);
    add(attempts > 0, retry.span() + attempts * timeout, true, condition);
  }

  std::vector<timer> timers;
};

void add_relay_timers(timer_list& list, const design& config) {
  const relay_config& relay = config.relay;
  list.add(true, relay.poll, true);
  list.add(relay.source == source_kind::scan, relay.min_age, true);
  list.add(relay.source == source_kind::log, relay.checkpoint, true);
  list.add(relay.uses_leases(), relay.lease, true, "no relay stalls for as long as its lease, {}");
  list.add(relay.source == source_kind::cursor && relay.gaps == gap_policy::timeout, relay.gap_timeout, true,
           "no transaction stays open for longer than {}");
  list.add_attempts(relay.publisher.retry, config.costs.timeout, "no broker outage outlasts the relay's attempts, {}");
}

std::vector<timer> timers_of(const placed_service& service) {
  const design& config = service.config;
  timer_list list;
  list.add(true, config.costs.timeout, true, "no request takes as long as the timeout, {}");
  list.add(true, config.consumer.session, true, "no consumer is silent for as long as its session, {}");
  if (config.has_outbox()) {
    add_relay_timers(list, config);
  }
  list.add(config.has_halves(), config.half.check_after + config.half.check_every, true,
           "no transaction outlasts the first check-back, {}");
  list.add(config.has_halves(),
           config.half.check_after + config.half.check_every * static_cast<duration::rep>(config.half.max_checks + 1),
           true, "no outage outlasts the broker's checks, {}");
  list.add(service.reads_a_log, config.consumer.lease_trust, false);
  list.add(true, config.database.storage.window(), true);
  const bool waits_for_standby = config.relay.source == source_kind::log && config.database.failover_slots;
  list.add(config.faults.has(faults::failover) || waits_for_standby, config.database.replica_lag,
           config.database.failover_slots);
  list.add(true, config.broker.storage.window(), false);
  list.add(config.broker.has_transactions(), config.broker.transaction_timeout, true,
           "no broker transaction stays open for {}");
  list.add(config.broker.confirms_early(), config.broker.replica_lag, true);
  list.add(true, config.broker.dedupe_window, false,
           "no message is published again later than {} after its first copy");
  list.add(config.broker.kind == broker_kind::queue, config.broker.redeliver_after, true,
           "no delivery stays unacknowledged for {}");
  list.add(config.consumer.ack == ack_timing::after_store, config.consumer.poll, true);
  list.add(config.consumer.ack == ack_timing::automatic, config.consumer.auto_commit, true);
  list.add(service.reads_a_log, config.consumer.max_poll, true, "no consumer goes without polling for {}");
  list.add_attempts(config.consumer.retry, config.costs.timeout, "no outage outlasts the consumer's attempts, {}");
  list.add(config.external.guarded_by(guard_kind::idempotency_key), config.external.key_retention, false,
           "no outside call is repeated later than {} after the first");
  list.add(config.external.guarded_by(guard_kind::reconcile), config.external.reconcile_every, true);
  list.add(config.cleanup.enabled, config.cleanup.inbox_retention, false, "no redelivery comes later than {}");
  list.add(config.cleanup.enabled && config.cleanup.deletes == deletion_scope::all, config.cleanup.outbox_retention,
           false, "no row stays unsent for {}");
  list.add(config.faults.has(faults::deploy) && config.deploy.drain, config.deploy.grace, false);
  return list.timers;
}

duration progress_timeout_of(const placed_service& service) {
  // Add in floating point, because the sum of the longest settings would overflow an integer count of nanoseconds.
  using long_duration = std::chrono::duration<double, duration::period>;
  constexpr long_duration longest = 20 * 365 * 24h;
  const design& config = service.config;
  const outbox_costs& costs = config.costs;
  const duration one_message = 20 * costs.network + 10 * costs.statement + 3 * costs.commit + costs.publish +
                               costs.handler + (config.external.enabled ? 2 * costs.external : 0s);
  // Allow time to handle every message: all may be duplicated before the next new one, and a duplicate is no progress.
  long_duration chain = one_message * static_cast<double>(config.workload.messages);
  chain += config.relay.publisher.retry.span() + config.consumer.retry.span();
  for (const timer& each : timers_of(service)) {
    chain += each.delays_recovery ? each.length : 0s;
  }
  return 2 * std::chrono::duration_cast<duration>(std::min(chain, longest));
}

}  // namespace

std::vector<timer> timers_of(const topology& whole) {
  std::vector<timer> all;
  for (std::size_t index = 0; index < whole.services.size(); ++index) {
    std::ranges::copy(timers_of(whole.services[index]), std::back_inserter(all));
    for (const sagas::rule& each : whole.system->services[index].rules) {
      if (each.after > 0s) {
        all.push_back({each.after, false, "no request waits for as long as its timeout, {}"});
      }
    }
  }
  return all;
}

duration progress_timeout_of(const topology& whole) {
  duration longest{};
  for (const placed_service& each : whole.services) {
    longest = std::max(longest, progress_timeout_of(each));
  }
  // In a system, the timers of a sender and of a reader add up. A rule's timeout also waits for the next poll.
  return whole.system->has_rules() ? 2 * (longest + longest_timeout_poll) : longest;
}

}  // namespace outboxlab::model::outbox
