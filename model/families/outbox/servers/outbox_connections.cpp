#include "model/families/outbox/servers/outbox_connections.hpp"

namespace outboxlab::model::outbox {
namespace {

using database::statement;

class service_link final : public database::simulated<service_connection> {
 public:
  service_link(sim::node& from, outbox_store& to, const cost_config& costs)
      : simulated(from, to.engine(), costs, operations::service_endings), store_(to) {}
  service_link(database::client& shared, outbox_store& to) : simulated(shared), store_(to) {}

  awaitable<result<std::uint32_t>> change_key(const business_request& work) override {
    return execute<std::uint32_t>(operations::change_key, work.id,
                                  [this, work](statement& running) { return store_.change_key(running, work); });
  }

  awaitable<result<outbox_row>> insert(const message& payload) override {
    return execute<outbox_row>(operations::insert, payload.id,
                               [this, payload](statement& running) { return store_.insert(running, payload); });
  }

  awaitable<result<done>> mark_sent(std::vector<row_id> rows, message_id about) override {
    settlement outcome;
    outcome.sent = std::move(rows);
    return execute<done>(operations::service_mark, about,
                         [this, outcome](statement& running) { return store_.settle(running, outcome); });
  }

  awaitable<result<half_verdict>> write_marker(message_id transaction) override {
    return execute<half_verdict>(operations::write_marker, transaction, [this, transaction](statement& running) {
      return store_.write_marker(running, transaction, half_verdict::commit);
    });
  }

  awaitable<result<half_verdict>> read_marker(message_id transaction, check_style style) override {
    return execute<half_verdict>(operations::read_marker, transaction, [this, transaction, style](statement& running) {
      return style == check_style::fence ? store_.write_marker(running, transaction, half_verdict::rollback)
                                         : store_.look_up_marker(transaction);
    });
  }

 private:
  outbox_store& store_;
};

class relay_link final : public database::simulated<relay_connection> {
 public:
  relay_link(sim::node& from, outbox_store& to, const cost_config& costs)
      : simulated(from, to.engine(), costs, operations::relay_endings), store_(to) {}

  awaitable<result<batch>> scan(const scan_query& query) override {
    return execute<batch>(operations::fetch, message_id::none,
                          [this, query](statement& running) { return store_.scan(running, query); });
  }

  awaitable<result<batch>> read_cursor(const cursor_query& query) override {
    return execute<batch>(operations::fetch, message_id::none,
                          [this, query](statement& running) { return store_.read_cursor(running, query); });
  }

  awaitable<result<batch>> read_log(std::optional<position> from, std::size_t limit) override {
    return execute<batch>(operations::fetch, message_id::none,
                          [this, from, limit](statement& running) { return store_.read_log(running, from, limit); });
  }

  awaitable<result<done>> settle(settlement outcome, message_id about) override {
    return execute<done>(operations::relay_mark, about, [this, outcome = std::move(outcome)](statement& running) {
      return store_.settle(running, outcome);
    });
  }

  awaitable<result<done>> renew(lease_token token, duration length) override {
    return execute<done>(operations::upkeep, message_id::none, [this, token, length](statement& running) {
      running.renews = true;
      store_.leases().renew(token, length);
      return done{};
    });
  }

  awaitable<result<shard_set>> claim_shards(std::size_t relay, std::size_t shards, duration length) override {
    return execute<shard_set>(operations::upkeep, message_id::none, [this, relay, shards, length](statement& running) {
      running.renews = true;
      return store_.leases().claim_shards(running.client, relay, shards, length);
    });
  }

  awaitable<result<message_id>> purge(deletion_scope scope, duration older_than) override {
    return execute<message_id>(operations::upkeep, message_id::none, [this, scope, older_than](statement& running) {
      return store_.purge(running, scope, older_than);
    });
  }

 private:
  outbox_store& store_;
};

}  // namespace

std::unique_ptr<service_connection> connect_service(sim::node& from, outbox_store& to, const cost_config& costs) {
  return std::make_unique<service_link>(from, to, costs);
}

std::unique_ptr<service_connection> connect_service(database::client& shared, outbox_store& to) {
  return std::make_unique<service_link>(shared, to);
}

std::unique_ptr<relay_connection> connect_relay(sim::node& from, outbox_store& to, const cost_config& costs) {
  return std::make_unique<relay_link>(from, to, costs);
}

}  // namespace outboxlab::model::outbox
