#include "files/input/foreign_words.hpp"

#include "files/input/spelling.hpp"

namespace outboxlab::files {

namespace {

struct translation {
  words foreign;
  std::string_view meaning;
};

std::string without_dots(std::string_view text) {
  std::string letters(text);
  std::erase(letters, '.');
  return letters;
}

bool names(const translation& known, std::string_view typed) {
  return std::ranges::any_of(known.foreign, [typed](std::string_view each) {
    return match(without_dots(typed), {without_dots(each)}).has_value();
  });
}

}  // namespace

std::optional<std::string_view> translate_key(std::string_view path) {
  static const std::vector<translation> keys{
      {{"visibility-timeout", "visibility-timeout-seconds", "ack-wait", "ack-deadline", "ack-deadline-seconds",
        "ack-timeout", "consumer-timeout", "invisible-time"},
       R"(how long a delivery may stay unacknowledged is broker.redeliver_after, with broker.kind = "queue")"},
      {{"lock-duration", "lock-timeout", "lease-duration", "lease-time", "lease-timeout", "lock-ttl"},
       "a broker's lock on a delivery is broker.redeliver_after; a relay's lock on its rows is relay.lease"},
      {{"min.insync.replicas", "replication-factor", "replicas"},
       R"(whether the leader confirms alone is broker.acks, and relay.mark = "after-send" is acks=0)"},
      {{"isolation", "isolation.level", "transaction-isolation"},
       "the database is READ COMMITTED; what a consumer sees of a broker's transactions is consumer.isolation"},
      {{"transactional.id", "exactly-once", "processing.guarantee"},
       "that is broker.transactions; consumer.dedupe says how repeats are kept from taking effect"},
      {{"enable.idempotence", "idempotence"}, "that is broker.idempotent_producer"},
      {{"max.in.flight.requests.per.connection", "max-in-flight"}, "that is relay.in_flight"},
      {{"enable.auto.commit", "auto.commit.interval.ms", "auto-ack", "no-ack", "ack-mode"},
       R"(when a delivery is acknowledged is consumer.ack: "on-receipt" is autoAck, and "auto" commits at each consumer.auto_commit)"},
      {{"max.poll.interval.ms"}, "that is consumer.max_poll"},
      {{"session.timeout.ms", "session-timeout", "heartbeat", "heartbeat-timeout"}, "that is consumer.session"},
      {{"max.poll.records", "prefetch-count", "qos", "max-ack-pending", "max-number-of-messages"},
       "that is consumer.prefetch"},
      {{"max-receive-count", "max-delivery-count", "max-deliver", "delivery-limit", "x-delivery-limit",
        "max-reconsume-times"},
       "that is consumer.max_attempts"},
      {{"retries", "max-retries", "retry-count"},
       "the limit counts attempts: relay.max_attempts for a publish, consumer.max_attempts for a handler"},
      {{"retry.backoff.ms", "retry-delay", "retry-interval"},
       "that is relay.backoff for a publish, consumer.backoff for a handler"},
      {{"dlq", "dead-letter-queue", "dead-letter-exchange", "x-dead-letter-exchange", "redrive-policy"},
       "set consumer.max_attempts; consumer.exhausted and consumer.dead_letters say what happens then"},
      {{"publisher-confirms", "confirms", "confirm"}, "when a row counts as sent is relay.mark"},
      {{"mandatory"}, "that is broker.unroutable"},
      {{"durable", "persistent", "delivery-mode"}, "that is broker.durability"},
      {{"synchronous-commit", "fsync"}, "that is database.durability; for a standby, database.replica_lag"},
      {{"message-group-id", "fifo", "sessions", "requires-session", "enable-message-ordering"},
       "one delivery of a key at a time is broker.key_groups"},
      {{"duplicate-window", "deduplication-interval", "duplicate-detection", "content-based-deduplication"},
       "that is broker.dedupe_window"},
      {{"num.partitions", "shards"}, "that is broker.partitions"},
      {{"concurrency", "concurrent-consumers", "max-concurrent-calls", "workers"},
       "that is consumer.threads within a node, and consumer.count across nodes"},
      {{"poll-interval", "polling-interval"}, "that is relay.poll"},
      {{"batch-size"}, "that is relay.batch"},
      {{"pool-size", "max-pool-size", "max-connections"},
       "that is service.pool for one node, and database.connections for the server"},
      {{"request.timeout.ms", "statement-timeout"}, "how long a client waits for a reply is costs.timeout"},
      {{"retention.ms", "ttl", "message-ttl", "x-message-ttl", "max-length"},
       "a broker that drops old messages is not modelled; [cleanup] deletes old outbox and inbox rows"},
      {{"linger.ms", "compression.type"}, "that is not modelled, as it changes only speed; [costs] has the prices"}};
  const auto found = std::ranges::find_if(keys, [path](const translation& each) {
    return names(each, path) || names(each, path.substr(path.find('.') + 1));
  });
  return found != keys.end() ? std::optional(found->meaning) : std::nullopt;
}

std::optional<std::string_view> translate_value(std::string_view path, std::string_view value) {
  static const std::vector<std::pair<std::string_view, translation>> values{
      {"broker.kind",
       {{"kafka", "rabbitmq", "rabbit", "sqs", "nats", "rocketmq"},
        "name a product with broker.like; `outboxlab list presets` shows them"}},
      {"consumer.ack",
       {{"automatic", "auto-ack"},
        R"(an acknowledgement before the handler is "on-receipt", and a commit on a timer is "auto")"}},
      {"consumer.ack", {{"manual"}, R"(say when: "after-commit", "on-receipt" or "after-store")"}},
      {"relay.source", {{"cdc", "debezium", "wal", "binlog"}, R"(reading the commit log is "log")"}},
      {"relay.source",
       {{"poll", "polling"}, R"(a poll for unsent rows is "scan", and one for ids above the last is "cursor")"}},
      {"relay.coordination", {{"advisory-lock", "shedlock", "singleton"}, R"(one relay at a time is "leader")"}}};
  const auto found =
      std::ranges::find_if(values, [&](const auto& each) { return each.first == path && names(each.second, value); });
  return found != values.end() ? std::optional(found->second.meaning) : std::nullopt;
}

}  // namespace outboxlab::files
