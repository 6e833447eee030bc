#include "model/families/outbox/design.hpp"
#include "model/families/outbox/points.hpp"

namespace outboxlab::model::outbox {
namespace {

using std::int64_t;

void describe_requests(settings_table& table, request_config& requests) {
  table.count("workload.writers", requests.writers, 1, 256, "service nodes: transactions that can overlap");
  table.count("workload.per_transaction", requests.per_transaction, 1, 100, "messages in each transaction, on one key");
  table.count("workload.poison", requests.poison, 0, 100, "messages whose handler always fails; never rolled back");
  table.count("workload.unpublishable", requests.unpublishable, 0, 100,
              "messages that the broker always refuses; never rolled back");
  table.length("workload.duration", requests.offered_for, 1ms, "bench only: offer `rate` for this long");
}

void describe_service(settings_table& table, service_config& service) {
  table
      .choice("service.write", service.write, {"outbox", "commit-then-publish", "publish-then-commit", "half-message"},
              "how a change and its message are written")
      .remedied_by(
          "outbox",
          "run `INSERT INTO outbox (key, payload)` in the business transaction, and let a relay publish the row");
  table
      .choice("service.lock_key", service.lock_key, {"before-outbox", "after-outbox"},
              "when the business row is locked")
      .when("service.write", {"outbox"})
      .assumed()
      .remedied_by("before-outbox", "change or lock the business row before the insert into the outbox");
  table
      .real("service.forget_rate", service.forget_rate, 0, 1,
            "fraction of transactions whose code omits the outbox row")
      .when("service.write", {"outbox"})
      .assumed()
      .remedied_by(0.0,
                   "write the outbox row in one place that every change passes: a trigger, or the repository's save()");
  table.flag("service.fast_path", service.fast_path, "also publish from memory, straight after the commit")
      .when("service.write", {"outbox"})
      .assumed()
      .remedied_by(false, "publish from the relay alone; wake it with NOTIFY if the poll's delay matters",
                   "publishing at once: a message waits for the next poll");
  table.count("service.pool", service.pool, 1, 256,
              "transactions that each service node runs at once: the size of its connection pool");
}

void describe_halves(settings_table& table, half_config& half) {
  const auto with_halves = [](setting& declared) -> setting& {
    return declared.when("service.write", {"half-message"});
  };
  with_halves(table.length("half.check_after", half.check_after, 0s,
                           "the age at which an unresolved half message is first checked"));
  with_halves(table.length("half.check_every", half.check_every, 10ms, "the beat of the broker's scan"));
  with_halves(table.count("half.max_checks", half.max_checks, 1, 1000, "checks before the broker gives up"));
  with_halves(
      table.choice(
          "half.check", half.check, {"lookup", "fence"},
          "lookup answers rollback if it finds no commit; fence also keeps the transaction from committing later"))
      .remedied_by("fence",
                   "in checkLocalTransaction, run `INSERT INTO markers VALUES (:message, 'rollback') ON CONFLICT DO "
                   "NOTHING`, under the key that the business transaction inserts too, then read the row");
  with_halves(
      table.choice("half.exhausted", half.exhausted, {"park", "drop"}, "what becomes of it after the last check"))
      .assumed()
      .remedied_by("park", "run RocketMQ 4.5.2 or later, and watch TRANS_CHECK_MAX_TIME_TOPIC");
}

void describe_storage(settings_table& table, const std::string& owner, storage_config& storage,
                      std::string_view remedy) {
  table
      .choice(owner + ".durability", storage.mode, {"sync", "async"},
              "async: a crash loses writes younger than `flush`")
      .assumed()
      .remedied_by("sync", remedy);
  table.length(owner + ".flush", storage.flush, 1ms, "how long a write stays in memory")
      .when(owner + ".durability", {"async"});
}

void describe_database(settings_table& table, database_config& database) {
  describe_storage(table, "database", database.storage, "synchronous_commit = on");
  table
      .length("database.replica_lag", database.replica_lag, 0s,
              "a failover loses commits younger than this; 0s is a synchronous standby")
      .remedied_by(duration{}, "name the standby in synchronous_standby_names, and fail over to no other");
  table
      .flag("database.failover_slots", database.failover_slots,
            "a log reader's slot survives a failover, and gives out only what the standby has")
      .when("relay.source", {"log"})
      .remedied_by(true,
                   "on PostgreSQL 17, a failover slot with sync_replication_slots and synchronized_standby_slots; "
                   "before 17, pg_failover_slots");
  table.count("database.connections", database.connections, 1, 1024,
              "bench only: for each database, the statements that it serves at once, and the handlers that can be in a "
              "transaction");
}

void describe_source(settings_table& table, relay_config& relay) {
  table
      .choice("relay.source", relay.source, {"scan", "cursor", "log"},
              "scan reads unsent rows; cursor, ids above the last; log, the commit log")
      .when("service.write", {"outbox"})
      .assumed()
      .remedied_by("scan", "read `WHERE state = 'unsent'` with `ORDER BY id`, and mark each row; keep no position")
      .remedied_by("log", "tail the commit log (logical decoding, Debezium) in place of polling the table");
  table
      .choice("relay.order", relay.order, {"id", "newest", "none", "created-at"},
              "the scan's ORDER BY; created-at is by the writer's clock")
      .when("relay.source", {"scan"})
      .assumed()
      .remedied_by("id", "`ORDER BY id`; after `RETURNING`, sort again");
  table.length("relay.min_age", relay.min_age, 0s, "leave younger rows alone").when("relay.source", {"scan"});
  table
      .choice("relay.gaps", relay.gaps, {"ignore", "timeout", "xmin-guard", "xid-cursor", "wait-for-writers"},
              "what the cursor does about an id that is not there yet")
      .when("relay.source", {"cursor"})
      .remedied_by("xid-cursor",
                   "store `pg_current_xact_id()` in the row; read `WHERE (writer, id) > (SELECT last_writer, last_id "
                   "FROM relay_cursor) AND writer < pg_snapshot_xmin(pg_current_snapshot()) ORDER BY writer, id`")
      .remedied_by("wait-for-writers",
                   "at a gap, note the next transaction id (not pg_snapshot_xmax: see docs/sql.md), and pass the gap "
                   "only once pg_snapshot_xmin has reached that");
  table.length("relay.gap_timeout", relay.gap_timeout, 1ms, "how long the cursor waits at a gap")
      .when("relay.gaps", {"timeout"});
  table.length("relay.checkpoint", relay.checkpoint, 0s, "how often the position in the log is saved")
      .when("relay.source", {"log"});
}

void describe_coordination(settings_table& table, relay_config& relay) {
  table
      .choice("relay.coordination", relay.coordination,
              {"none", "row-lock", "skip-locked", "lease", "leader", "partition"},
              "how relays keep out of each other's way")
      .when("service.write", {"outbox"})
      .remedied_by("row-lock",
                   "read with `ORDER BY id LIMIT :batch FOR UPDATE`, without `SKIP LOCKED`, and keep the locks until "
                   "the rows are marked")
      .remedied_by("leader", "let one relay work at a time, under a renewed lease on the whole table")
      .remedied_by("partition",
                   "store `hashtext(:business_key) & 2147483647` as the row's key, and let each relay read its shards, "
                   "`key % :shards = ANY (:held)`, under a renewed lease");
  table.length("relay.lease", relay.lease, 1ms, "how long a lease lasts, by the database's clock")
      .when("relay.coordination", {"lease", "leader", "partition"});
  table.flag("relay.renew", relay.renew, "extend row leases while the batch is worked on")
      .when("relay.coordination", {"lease"})
      .remedied_by(true,
                   "while publishing, run `UPDATE outbox SET not_before = statement_timestamp() + :lease::interval "
                   "WHERE lease_token = :token`");
  table
      .flag("relay.mark_checks_lease", relay.mark_checks_lease,
            "mark-sent needs the lease token; a publish can never be fenced")
      .when("relay.coordination", {"lease"})
      .remedied_by(false, "mark a published row sent whoever holds its lease: drop `AND lease_token = :token`");
  table.flag("relay.head_of_key", relay.head_of_key, "take a row only when no earlier row of its key is unsent")
      .when("relay.source", {"scan"})
      .remedied_by(true,
                   "add `AND id = ANY (ARRAY (SELECT min(id) FROM (SELECT key, id FROM outbox WHERE state = 'unsent' "
                   "ORDER BY id LIMIT 2000) AS oldest GROUP BY key))`");
}

void describe_relay(settings_table& table, relay_config& relay) {
  const auto with_outbox = [](setting& declared) -> setting& { return declared.when("service.write", {"outbox"}); };
  with_outbox(table.choice("relay.runs_in", relay.runs_in, {"own-node", "service"},
                           "service: each service node runs a relay, and they fail together"));
  with_outbox(table.count("relay.count", relay.count, 1, 64, "relay nodes"))
      .when("relay.runs_in", {"own-node"})
      .assumed()
      .remedied_by(int64_t{1}, "run one relay", "a second relay: nothing is published while the one is down");
  describe_source(table, relay);
  describe_coordination(table, relay);
  with_outbox(table.count("relay.batch", relay.batch, 1, 100'000, "most rows in one fetch"));
  with_outbox(table.length("relay.poll", relay.poll, 1ms, "wait after a batch that was not full"));
  with_outbox(table.choice("relay.mark", relay.mark, {"after-confirm", "after-send", "before-publish"},
                           "when a row is marked sent"))
      .assumed()
      .remedied_by("after-confirm",
                   "wait for the broker's confirmation (acks=all; publisher confirms) before marking the row");

  table.choice("relay.settle", relay.settle, {"mark", "delete"}, "what is done to a row that is sent")
      .when("relay.source", {"scan"});

  const auto with_confirms = [](setting& declared) -> setting& {
    return declared.unless("relay.mark", {"after-send"});
  };
  publisher_config& publisher = relay.publisher;
  with_confirms(table.count("relay.in_flight", publisher.in_flight, 1, 10'000, "unconfirmed publishes for each relay"))
      .assumed()
      .remedied_by(int64_t{1},
                   "wait for each confirmation before the next publish (max.in.flight.requests.per.connection=1)");
  with_confirms(table.flag("relay.sends_batches", publisher.sends_batches,
                           "bench only: a publish carries all the rows of a batch, so in_flight does not limit them"));
  with_confirms(table.choice("relay.on_failure", publisher.on_failure, {"hold", "skip"},
                             "hold retries a failed row first; skip goes on, and retries it later"))
      .assumed()
      .remedied_by("hold", "when a publish fails, retry that row before any later one",
                   "going on past a row that cannot be published");
  with_confirms(
      table.lengths("relay.backoff", publisher.retry.backoff, "waits between attempts; the last one repeats"));
  with_confirms(table.count("relay.max_attempts", publisher.retry.max_attempts, 0, 1000,
                            "0 for no limit; otherwise the row is then parked"))
      .assumed()
      .remedied_by(int64_t{0}, "never give up on a row; alert on the age of the oldest unsent one",
                   "parking: a row that cannot be published is tried for ever, and can block the others")
      .remedied_by(int64_t{3}, "count attempts in the row, and take a row out of the scan after the third",
                   "the delivery of a row that fails three times, until a person sends it again");
}

void describe_log_durability(settings_table& table, broker_config& broker) {
  table
      .flag("broker.transactions", broker.transactions,
            "each batch of a relay is one transaction; leaders share a transactional id, and fence each other")
      .when("broker.kind", {"log"})
      .when("service.write", {"outbox"});
  table
      .length("broker.transaction_timeout", broker.transaction_timeout, 1ms,
              "after which an open transaction is aborted")
      .when("broker.transactions", {true});
  table
      .choice("broker.acks", broker.acks, {"all", "leader"},
              "who has a record before it is confirmed; leader turns idempotence off")
      .when("broker.kind", {"log"})
      .assumed()
      .remedied_by("all", "acks=all, with min.insync.replicas=2 and no unclean leader election");
  table
      .length("broker.replica_lag", broker.replica_lag, 1ms, "a failover of the broker loses records younger than this")
      .when("broker.acks", {"leader"});
}

void describe_broker(settings_table& table, broker_config& broker) {
  table
      .choice("broker.kind", broker.kind, {"log", "queue"},
              "a log has partitions, offsets and groups; a queue, competing consumers and an ack for each message")
      .assumed()
      .remedied_by("log", "use a partitioned log (Kafka, Redpanda, RabbitMQ super streams), keyed by the business key");
  table.count("broker.partitions", broker.partitions, 1, 1024, "of the topic")
      .when("broker.kind", {"log"})
      .remedied_by(int64_t{1}, "give the topic one partition", "consumers that work side by side");
  table
      .choice("broker.routing", broker.routing, {"key", "round-robin", "hash-selector"},
              "how a message's partition is chosen; hash-selector is RocketMQ's, by the key")
      .unless("service.write", {"half-message"})
      .when("broker.kind", {"log"})
      .assumed()
      .remedied_by("key", "set the record's key to the business key");
  table
      .flag("broker.idempotent_producer", broker.idempotent_producer,
            "order and dedupe of retries, within one producer's lifetime only")
      .remedied_by(true, "enable.idempotence=true, and leave retries to the client library");
  table.flag("broker.keeps_send_order", broker.keeps_send_order,
             "a producer's publishes travel on one connection, so a delayed one holds up those behind it");
  describe_log_durability(table, broker);
  table
      .length("broker.dedupe_window", broker.dedupe_window, 0s,
              "drop a second copy of a message id, across producers and crashes")
      .unless("service.write", {"half-message"})
      .remedied_by(duration{24h},
                   "send the message id as the broker's dedupe id (Nats-Msg-Id), with a window longer than any outage");
  table
      .choice("broker.unroutable", broker.unroutable, {"return", "drop"},
              "with no route, refuse a message, or drop it and still confirm")
      .unless("service.write", {"half-message"})
      .remedied_by("return", "publish with mandatory=true, and treat a returned message as a failure");
  describe_storage(table, "broker", broker.storage,
                   "confirm only what is on disk or replicated: quorum queues; acks=all with min.insync.replicas=2");
  table
      .length("broker.redeliver_after", broker.redeliver_after, 10ms,
              "an unacknowledged delivery is then offered again")
      .when("broker.kind", {"queue"});
  table
      .flag("broker.requeue_on_close", broker.requeue_on_close,
            "take back a consumer's deliveries as soon as its connection closes, as RabbitMQ does")
      .when("broker.kind", {"queue"})
      .assumed();
  table
      .flag("broker.key_groups", broker.key_groups, "deliver nothing of a key while a delivery of it is unacknowledged")
      .when("broker.kind", {"queue"})
      .remedied_by(true,
                   "use message groups keyed by the business key (SQS FIFO's MessageGroupId, Service Bus sessions)");
  table.count("broker.connections", broker.connections, 1, 1024, "bench only: publishes served at once");
}

void describe_handling(settings_table& table, consumer_config& consumer) {
  table
      .choice(
          "consumer.dedupe", consumer.dedupe,
          {"inbox", "none", "memory", "check-then-insert", "record-before-effect", "record-after-effect", "version"},
          "how a repeat is kept from taking effect")
      .assumed()
      .remedied_by("inbox",
                   "run `INSERT INTO inbox (message, consumer_group) VALUES (:message, :group) ON CONFLICT DO NOTHING` "
                   "in the effect's own transaction");
  table
      .choice("consumer.inbox_key", consumer.inbox_key, {"message+group", "message"},
              "the key of the inbox, which all groups share")
      .unless("consumer.dedupe", {"none", "memory", "version"})
      .remedied_by("message+group", "`PRIMARY KEY (message, consumer_group)`");
  table
      .choice("consumer.ack", consumer.ack, {"after-commit", "on-receipt", "after-store", "auto"},
              "when a delivery is acknowledged; after-store stores it, acknowledges, then handles it; auto commits on "
              "a timer")
      .assumed()
      .remedied_by("after-commit",
                   "acknowledge after the effect has committed: enable.auto.commit=false; autoAck=false");
  table.length("consumer.auto_commit", consumer.auto_commit, 1ms, "how often all that has been handed out is committed")
      .when("consumer.ack", {"auto"});
  table
      .choice(
          "consumer.auto_commit_in", consumer.auto_commit_in, {"poll", "background"},
          "poll: only while the consumer polls, as the Java client does; background: at any time, as librdkafka does")
      .when("consumer.ack", {"auto"})
      .assumed();
  table.length("consumer.poll", consumer.poll, 1ms, "wait between two looks for stored messages")
      .when("consumer.ack", {"after-store"});
  table
      .choice("consumer.retry", consumer.retry_at, {"in-place", "requeue"},
              "retry a failed message before the next, or at the tail")
      .assumed()
      .remedied_by("in-place", "retry in the handler, holding up the partition; use no retry topic");
  table.lengths("consumer.backoff", consumer.retry.backoff, "waits between attempts; the last one repeats");
  table.count("consumer.max_attempts", consumer.retry.max_attempts, 0, 1000, "0 for no limit")
      .assumed()
      .remedied_by(int64_t{0}, "never give up on a message; alert on consumer lag",
                   "dead letters: a message that always fails is tried for ever, and can block the others")
      .remedied_by(int64_t{3}, "give up on a message after three attempts",
                   "the effect of a message that fails three times");
  table
      .choice("consumer.exhausted", consumer.exhausted, {"dead-letter", "drop", "block-key"},
              "what becomes of a message after the last attempt; block-key also sets aside the later ones of its key")
      .unless("consumer.max_attempts", {int64_t{0}})
      .remedied_by("dead-letter", "publish it to a dead-letter queue, and acknowledge once that is confirmed")
      .remedied_by("block-key",
                   "keep dead letters in order for each key, and put every later message of the key behind them",
                   "the later messages of a key, until its dead letter is sent again");
  table
      .choice("consumer.on_dead_letter_failure", consumer.on_letter_failure, {"retry", "drop"},
              "if the dead letter cannot be written, try again, or log that and acknowledge the message")
      .unless("consumer.exhausted", {"drop"})
      .assumed()
      .remedied_by("retry",
                   "treat a failed publish to the dead-letter queue as a failed attempt, and do not acknowledge");
  table
      .choice(
          "consumer.dead_letters", consumer.dead_letters, {"unread", "alert", "unreadable"},
          "alert: a listener records each dead letter and alerts; unreadable: it listens, but the queue is write-only")
      .unless("consumer.exhausted", {"drop"})
      .remedied_by("alert",
                   "subscribe a listener to the dead-letter queue; on RocketMQ up to 4.9.1, first set its permission "
                   "from 2 to 6");
}

void describe_consumer(settings_table& table, consumer_config& consumer) {
  table.count("consumer.count", consumer.count, 1, 256, "consumer nodes in each group")
      .remedied_by(int64_t{1}, "run one consumer in each group",
                   "a second consumer: nothing is handled while the one is down");
  table.count("consumer.groups", consumer.groups, 1, 8, "groups, each of which gets every message");
  table.length("consumer.session", consumer.session, 10ms,
               "silence after which the broker gives a consumer's work to others");
  table.count("consumer.threads", consumer.threads, 1, 256, "handlers at work at once in each consumer")
      .assumed()
      .remedied_by(int64_t{1}, "handle messages on the thread that polls", "handlers that work side by side");
  table.count("consumer.prefetch", consumer.prefetch, 1, 10'000, "most messages that a consumer holds at once");
  table
      .choice("consumer.dispatch", consumer.dispatch, {"ordered", "concurrent", "by-key"},
              "ordered lets one thread at a time work on a partition, or on a key of a queue; by-key, on a key")
      .unless("consumer.threads", {int64_t{1}})
      .remedied_by("ordered", "give each partition or key to one thread at a time");
  table
      .length("consumer.lease_trust", consumer.lease_trust, 0s,
              "above 0: with no heartbeat answered for this long, ask the broker before each attempt whether the "
              "partition is still ours")
      .when("broker.kind", {"log"});
  table
      .length("consumer.max_poll", consumer.max_poll, 0s,
              "above 0: a consumer that does not poll for this long loses its partitions, heartbeats or not")
      .when("broker.kind", {"log"});
  table
      .choice("consumer.isolation", consumer.isolation, {"read-uncommitted", "read-committed"},
              "read-uncommitted also sees the records of open and aborted transactions")
      .when("broker.kind", {"log"});
  describe_handling(table, consumer);
}

void describe_external(settings_table& table, external_config& external) {
  table.flag("external.enabled", external.enabled,
             "the first group's handler calls an outside API; true once the table is present");
  table
      .choice("external.guard", external.guard, {"none", "idempotency-key", "status-query", "reconcile"},
              "what keeps the API from acting twice")
      .when("external.enabled", {true})
      .remedied_by("idempotency-key", "send an Idempotency-Key header that is the same in every attempt")
      .remedied_by(
          "reconcile",
          "compare your effects with the API's records on a schedule; make missing calls and undo repeated ones");
  table
      .choice("external.key", external.key, {"message", "attempt", "business"}, "what the idempotency key is made from")
      .when("external.guard", {"idempotency-key"})
      .assumed()
      .remedied_by("business", "make the key from the business request, such as the order number");
  table.choice("external.call", external.call, {"in-transaction", "after-commit"}, "when the handler calls")
      .when("external.enabled", {true})
      .assumed()
      .remedied_by("in-transaction", "call before the inbox row commits, so that a crash leads to another call");
  table.length("external.key_retention", external.key_retention, 1ms, "how long the API remembers a key")
      .when("external.guard", {"idempotency-key"})
      .remedied_by(duration{30 * 24h}, "use an API that keeps keys for longer than any retry or redrive");
  table.length("external.reconcile_every", external.reconcile_every, 10ms, "wait between two reconciliations")
      .when("external.guard", {"reconcile"});
}

void describe_cleanup(settings_table& table, cleanup_config& cleanup) {
  table.flag("cleanup.enabled", cleanup.enabled, "a janitor deletes old rows; true once the table is present")
      .assumed()
      .remedied_by(false, "delete nothing from the inbox while the broker or an operator can still deliver it again",
                   "cleanup: the outbox and the inbox grow for ever");
  table.choice("cleanup.deletes", cleanup.deletes, {"sent", "all"}, "which old outbox rows go")
      .when("cleanup.enabled", {true})
      .assumed()
      .remedied_by("sent", "delete only `WHERE state = 'sent'`");
  table.length("cleanup.outbox_retention", cleanup.outbox_retention, 0s, "age at which an outbox row goes")
      .when("cleanup.enabled", {true});
  table.length("cleanup.inbox_retention", cleanup.inbox_retention, 0s, "age at which an inbox row goes")
      .when("cleanup.enabled", {true})
      .remedied_by(duration{30 * 24h}, "keep inbox rows for longer than any outage or redelivery can take");
}

void describe_deploy(settings_table& table, deploy_config& deploy) {
  table
      .flag("deploy.drain", deploy.drain,
            "on SIGTERM, finish the work in hand and leave the group; otherwise exit at once")
      .remedied_by(true,
                   "on SIGTERM, take no new work, finish and acknowledge what is in hand, and close the consumer");
  table.length("deploy.grace", deploy.grace, 1ms, "how long after SIGTERM a process is killed")
      .when("deploy.drain", {true});
}

}  // namespace

void describe(settings_table& table, design& config) {
  describe(table, config.workload);
  describe_requests(table, config.requests);
  describe_service(table, config.service);
  describe_halves(table, config.half);
  describe_database(table, config.database);
  describe_relay(table, config.relay);
  describe_broker(table, config.broker);
  describe_consumer(table, config.consumer);
  describe_external(table, config.external);
  describe_cleanup(table, config.cleanup);
  describe_deploy(table, config.deploy);
  describe(table, static_cast<cost_config&>(config.costs));
  table.length("costs.publish", config.costs.publish, 0s, "the broker's work on one publish");
  table.length("costs.batched_publish", config.costs.batched_publish, 0s,
               "its work on a publish that joins a batch of waiting ones; 0s if it does not batch");
  table.length("costs.handler", config.costs.handler, 0s, "a consumer's own work on one message");
  table.length("costs.external", config.costs.external, 0s, "the outside API's work on one call")
      .when("external.enabled", {true});
  table.flag("costs.measured", config.costs.measured,
             "these costs were measured on the real servers; reports then say so");
  describe(table, config.faults, faults::all);
}

void describe(settings_table& table, member_config& member) {
  table.count("pods", member.pods, 0, 64,
              "nodes that each run the service, a relay and a consumer; 0 gives each role its own nodes");
  table.choice("unmatched", member.unmatched, {"ignore", "retry"}, "for a message that no rule takes in this state")
      .remedied_by("retry", "fail the handler for a message that comes too early, so that it is delivered again");
}

}  // namespace outboxlab::model::outbox
