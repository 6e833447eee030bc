#pragma once

#include <vector>

#include "model/broker/half_ports.hpp"
#include "model/settings/common.hpp"

/// The broker's configuration. Each member is documented where a family declares it as a setting.
namespace outboxlab::model {

enum class broker_kind : std::uint8_t { log, queue };
enum class routing_kind : std::uint8_t { key, round_robin, hash_selector };
enum class unroutable_policy : std::uint8_t { give_back, drop };
enum class ack_quorum : std::uint8_t { all, leader };
enum class isolation_level : std::uint8_t { read_uncommitted, read_committed };

struct broker_config {
  broker_kind kind = broker_kind::log;
  std::size_t partitions = 2;
  routing_kind routing = routing_kind::key;
  bool idempotent_producer = false;
  bool keeps_send_order = true;
  bool transactions = false;
  duration transaction_timeout = 1min;
  ack_quorum acks = ack_quorum::all;
  duration replica_lag = 50ms;
  duration dedupe_window = 0s;
  unroutable_policy unroutable = unroutable_policy::give_back;
  storage_config storage;
  duration redeliver_after = 30s;
  bool requeue_on_close = true;
  bool key_groups = false;
  std::size_t connections = 8;

  [[nodiscard]] bool has_transactions() const { return kind == broker_kind::log && transactions; }
  [[nodiscard]] bool confirms_early() const { return kind == broker_kind::log && acks == ack_quorum::leader; }
  /// Kafka's client needs idempotence for transactions. Otherwise it silently turns idempotence off with acks=1.
  [[nodiscard]] bool is_idempotent() const { return has_transactions() || (idempotent_producer && !confirms_early()); }
  [[nodiscard]] bool ties_deliveries_to_connections() const { return kind == broker_kind::queue && requeue_on_close; }
};

enum class half_exhaustion : std::uint8_t { park, drop };

struct half_config {
  duration check_after = 6s;
  duration check_every = 30s;
  std::size_t max_checks = 15;
  check_style check = check_style::lookup;
  half_exhaustion exhausted = half_exhaustion::park;
};

enum class dead_letter_care : std::uint8_t { unread, alert, unreadable };

/// What a broker needs to know of a service that publishes.
struct producer_config {
  broker_config broker;
  half_config half;
  cost_config costs;
  duration publish_cost;
  /// The cost of a publish that joins a batch, or 0 if the broker does not batch.
  duration batched_publish_cost;
};

/// What a broker needs to know of a consumer group.
struct reader_config {
  /// The group's number among the groups of all topics.
  std::uint16_t group;
  duration session;
  duration lease_trust;
  /// The longest that a consumer may go without polling, or 0 for no limit.
  duration max_poll;
  isolation_level isolation;
  dead_letter_care dead_letters;
  /// Whether a dead letter blocks the later messages of its key.
  bool blocks_keys;
  cost_config costs;
};

struct topic_config {
  broker_config broker;
  std::vector<reader_config> readers;
};

}  // namespace outboxlab::model
