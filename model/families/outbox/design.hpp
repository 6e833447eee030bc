#pragma once

#include "model/broker/auto_commit.hpp"
#include "model/broker/config.hpp"
#include "model/families/outbox/ports/outbox.hpp"
#include "model/families/retry.hpp"
#include "model/settings/common.hpp"

/// The transactional outbox, and the alternative ways of sending a message. The members are documented in settings.cpp,
/// where they are declared as settings.
namespace outboxlab::model::outbox {

struct request_config {
  std::size_t writers = 2;
  std::size_t per_transaction = 1;
  std::size_t poison = 0;
  std::size_t unpublishable = 0;
  duration offered_for = 60s;
};

enum class write_style : std::uint8_t { outbox, commit_then_publish, publish_then_commit, half_message };
enum class lock_timing : std::uint8_t { before_outbox, after_outbox };

struct service_config {
  write_style write = write_style::outbox;
  lock_timing lock_key = lock_timing::before_outbox;
  double forget_rate = 0;
  bool fast_path = false;
  std::size_t pool = 1;
};

struct database_config {
  storage_config storage;
  duration replica_lag = 500ms;
  bool failover_slots = false;
  std::size_t connections = 16;
  /// This is not a setting. `bench` turns it off to measure what the consumers could do with an unlimited pool.
  bool pools_handlers = true;
};

enum class source_kind : std::uint8_t { scan, cursor, log };
enum class gap_policy : std::uint8_t { ignore, timeout, xmin_guard, xid_cursor, wait_for_writers };
enum class coordination_kind : std::uint8_t { none, row_lock, skip_locked, lease, leader, partition };
enum class mark_timing : std::uint8_t { after_confirm, after_send, before_publish };
enum class failure_policy : std::uint8_t { hold, skip };
enum class relay_home : std::uint8_t { own_node, service };
enum class settle_style : std::uint8_t { mark, delete_row };

struct publisher_config {
  std::size_t in_flight = 1;
  bool sends_batches = false;
  failure_policy on_failure = failure_policy::hold;
  retry_policy retry;
};

struct relay_config {
  relay_home runs_in = relay_home::own_node;
  std::size_t count = 1;
  source_kind source = source_kind::scan;
  scan_order order = scan_order::id;
  duration min_age = 0s;
  gap_policy gaps = gap_policy::ignore;
  duration gap_timeout = 3s;
  duration checkpoint = 1s;
  coordination_kind coordination = coordination_kind::none;
  duration lease = 5s;
  bool renew = false;
  bool mark_checks_lease = false;
  bool head_of_key = false;
  std::size_t batch = 10;
  duration poll = 200ms;
  mark_timing mark = mark_timing::after_confirm;
  settle_style settle = settle_style::mark;
  publisher_config publisher;

  [[nodiscard]] bool uses_leases() const { return coordination >= coordination_kind::lease; }
};

enum class dispatch_kind : std::uint8_t { ordered, concurrent, by_key };
enum class dedupe_kind : std::uint8_t {
  inbox,
  none,
  memory,
  check_then_insert,
  record_before_effect,
  record_after_effect,
  version
};
enum class inbox_scope : std::uint8_t { message_and_group, message };
enum class ack_timing : std::uint8_t { after_commit, on_receipt, after_store, automatic };
enum class retry_place : std::uint8_t { in_place, requeue };
enum class exhaustion_policy : std::uint8_t { dead_letter, drop, block_key };
enum class letter_failure_policy : std::uint8_t { retry, drop };

struct consumer_config {
  std::size_t count = 2;
  std::size_t groups = 1;
  duration session = 10s;
  std::size_t threads = 1;
  std::size_t prefetch = 10;
  dispatch_kind dispatch = dispatch_kind::ordered;
  dedupe_kind dedupe = dedupe_kind::inbox;
  inbox_scope inbox_key = inbox_scope::message_and_group;
  ack_timing ack = ack_timing::after_commit;
  duration auto_commit = 5s;
  auto_commit_place auto_commit_in = auto_commit_place::poll;
  duration max_poll = 0s;
  isolation_level isolation = isolation_level::read_uncommitted;
  duration poll = 200ms;
  retry_place retry_at = retry_place::in_place;
  retry_policy retry;
  exhaustion_policy exhausted = exhaustion_policy::dead_letter;
  dead_letter_care dead_letters = dead_letter_care::unread;
  letter_failure_policy on_letter_failure = letter_failure_policy::retry;
  duration lease_trust = 0s;

  [[nodiscard]] bool makes_dead_letters() const {
    return retry.max_attempts > 0 && exhausted != exhaustion_policy::drop;
  }
  [[nodiscard]] bool blocks_keys() const { return makes_dead_letters() && exhausted == exhaustion_policy::block_key; }
};

enum class guard_kind : std::uint8_t { none, idempotency_key, status_query, reconcile };
enum class key_source : std::uint8_t { message, attempt, business };
enum class call_timing : std::uint8_t { in_transaction, after_commit };

struct external_config {
  bool enabled = false;
  guard_kind guard = guard_kind::none;
  key_source key = key_source::message;
  call_timing call = call_timing::in_transaction;
  duration key_retention = 24h;
  duration reconcile_every = 1min;

  [[nodiscard]] bool guarded_by(guard_kind kind) const { return enabled && guard == kind; }
};

struct cleanup_config {
  bool enabled = false;
  deletion_scope deletes = deletion_scope::sent;
  duration outbox_retention = 7 * 24h;
  duration inbox_retention = 7 * 24h;
};

struct deploy_config {
  bool drain = false;
  duration grace = 30s;
};

enum class unmatched_policy : std::uint8_t { ignore, retry };

/// Settings that apply only when the service is part of a multi-service system.
struct member_config {
  std::size_t pods = 0;
  unmatched_policy unmatched = unmatched_policy::ignore;
};

struct outbox_costs : cost_config {
  duration publish = 50us;
  duration batched_publish = 0s;
  duration handler = 100us;
  duration external = 100ms;
  bool measured = false;
};

struct design {
  workload_config workload;
  request_config requests;
  service_config service;
  half_config half;
  database_config database;
  relay_config relay;
  broker_config broker;
  consumer_config consumer;
  external_config external;
  cleanup_config cleanup;
  deploy_config deploy;
  outbox_costs costs;
  fault_config faults;
  member_config member;

  [[nodiscard]] bool has_outbox() const { return service.write == write_style::outbox; }
  [[nodiscard]] bool follows_transaction_ids() const {
    return has_outbox() && relay.source == source_kind::cursor && relay.gaps == gap_policy::xid_cursor;
  }
  [[nodiscard]] bool has_halves() const { return service.write == write_style::half_message; }
  [[nodiscard]] bool has_listener() const { return consumer.dead_letters != dead_letter_care::unread; }
};

void describe(settings_table& table, design& config);
/// Declares a service's own settings. Their paths have no table name; a system puts them under [services.NAME].
void describe(settings_table& table, member_config& member);

/// Throws `bad_design` for a combination of settings that makes no sense.
void validate(const design& config);

}  // namespace outboxlab::model::outbox
