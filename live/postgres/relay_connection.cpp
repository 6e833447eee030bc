#include "live/postgres/client.hpp"
#include "live/postgres/connections.hpp"
#include "live/postgres/sql.hpp"
#include "live/runtime/payload.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/operations.hpp"

namespace outboxlab::live::postgres {
namespace {

std::vector<std::size_t> members_of(const shard_set& shards) {
  std::vector<std::size_t> held;
  for (std::size_t shard = 0; shard < shards.count; ++shard) {
    if (shards.has(to_id<key_id>(shard))) {
      held.push_back(shard);
    }
  }
  return held;
}

class real_relay final : public real<relay_connection> {
 public:
  real_relay(const link& via, const schema& tables) : real(via, tables, operations::relay_endings), tables_(tables) {}

  awaitable<result<batch>> scan(const scan_query& asked) override {
    const query read{sql::scan(asked),
                     {{"batch", text_of(asked.limit)},
                      {"age", text_of(asked.min_age)},
                      {"lease", text_of(asked.lease)},
                      {"shards", text_of(asked.shards.count)},
                      {"held", text_of(members_of(asked.shards))}}};
    return execute<batch>(operations::fetch, message_id::none, {read}, [this, asked](answer given) {
      const rows& found = given.results[0];
      const bool leases = asked.lease > 0s;
      const sim::event_kind& held = asked.locking == row_locking::none ? events::fetched : events::locked;
      batch taken = batch_of(found, asked.limit,
                             {.kind = leases ? &events::leased : &held, .value = (host().now() + asked.lease).count()});
      if (leases && !found.empty()) {
        taken.token = to_id<lease_token>(std::stoul(found[0].back()));
        last_lease_ = {taken.token, found.size()};
      }
      given.about = taken.name();
      return taken;
    });
  }

  // The order of the three reads gives two guarantees. Every transaction older than `oldest_open` has ended before the
  // rows are read. Every transaction that is open while the rows are read is older than `next_transaction`.
  awaitable<result<batch>> read_cursor(const cursor_query& asked) override {
    queries reads{{sql::cursor_and_oldest_open},
                  {sql::read_cursor(asked), {{"batch", text_of(asked.limit)}}},
                  {sql::next_transaction}};
    if (asked.lock_cursor) {
      reads.insert(reads.begin(), {sql::lock_cursor});
    }
    return execute<batch>(operations::fetch, message_id::none, std::move(reads), [this, asked](answer given) {
      const std::span<const rows> results = std::span(given.results).last(3);
      const row& cursor = results[0][0];
      batch page = batch_of(results[1], asked.limit, {&events::fetched});
      page.from = {static_cast<std::uint32_t>(tables_.transaction_of(cursor[0])), to_id<row_id>(std::stoul(cursor[1]))};
      page.oldest_open = tables_.transaction_of(cursor[2]);
      page.next_transaction = tables_.transaction_of(results[2][0][0]);
      given.about = page.name();
      return page;
    });
  }

  awaitable<result<done>> settle(settlement outcome, message_id about) override {
    const std::string token = text_of(outcome.token);
    queries writes;
    std::vector<const sim::event_kind*> fates;
    const auto mark = [&](const std::vector<row_id>& marked, std::string_view state, const sim::event_kind& fate) {
      if (!marked.empty()) {
        writes.push_back({sql::mark(state, outcome.check_token), {{"rows", text_of(marked)}, {"token", token}}});
        fates.push_back(&fate);
      }
    };
    mark(outcome.sent, "sent", events::marked);
    mark(outcome.parked, "parked", events::parked);
    for (const auto& [id, after] : outcome.failed) {
      writes.push_back(
          {sql::put_off(outcome.check_token), {{"id", text_of(id)}, {"backoff", text_of(after)}, {"token", token}}});
    }
    if (outcome.reached) {
      writes.push_back(
          {sql::save_cursor,
           {{"writer", text_of(tables_.xid_of(outcome.reached->major))}, {"id", text_of(outcome.reached->row)}}});
    }
    const std::size_t settled = outcome.sent.size() + outcome.parked.size() + outcome.failed.size();
    if (outcome.token != lease_token::none && last_lease_ != std::pair(outcome.token, settled)) {
      writes.push_back({sql::end_lease, {{"token", token}}});
    }

    const bool moves = outcome.reached.has_value();
    return execute<done>(operations::relay_mark, about, std::move(writes), [this, fates, moves](answer given) {
      for (std::size_t index = 0; index < fates.size(); ++index) {
        for (const row& each : given.results[index]) {
          given.at_commit.push_back({fates[index], read_payload(each[0]).payload.id});
        }
      }
      if (moves) {
        given.at_commit.push_back({&events::cursor_moved, last_fetched_});
      }
      return done{};
    });
  }

  awaitable<result<done>> renew(lease_token token, duration length) override {
    return execute(operations::upkeep, message_id::none,
                   {{sql::renew_lease, {{"token", text_of(token)}, {"lease", text_of(length)}}}});
  }

  awaitable<result<shard_set>> claim_shards(std::size_t relay, std::size_t shards, duration length) override {
    queries claims =
        shards == 1 ? queries{{sql::lead}} : queries{{sql::stay_alive}, {sql::give_up_shards}, {sql::take_shards}};
    for (query& each : claims) {
      each.arguments = {{"relay", text_of(relay)}, {"lease", text_of(length)}};
    }
    return execute<shard_set>(operations::upkeep, message_id::none, std::move(claims), [shards](answer given) {
      shard_set mine{.held = 0, .count = shards};
      for (const row& each : given.results.back()) {
        mine.held |= std::uint64_t{1} << std::stoul(each[0]);
      }
      return mine;
    });
  }

  awaitable<result<batch>> read_log(std::optional<position> /*from*/, std::size_t /*limit*/) override {
    not_offered("the commit log");
  }
  awaitable<result<message_id>> purge(deletion_scope /*scope*/, duration /*older_than*/) override {
    not_offered("cleanup");
  }

 private:
  /// Builds a batch from the rows, and records the event `what` for each row.
  batch batch_of(const rows& found, std::size_t limit, sim::event what) {
    batch taken{.rows = {}, .full = found.size() == limit};
    for (const row& each : found) {
      last_fetched_ = what.message = taken.rows.emplace_back(tables_.outbox_row_of(each)).payload.id;
      host().record(what);
    }
    return taken;
  }

  const schema& tables_;
  /// The latest lease and its number of rows. If all those rows are settled, the lease ends without an extra statement.
  std::pair<lease_token, std::size_t> last_lease_;
  message_id last_fetched_{};
};

}  // namespace

std::unique_ptr<relay_connection> connect_relay(const link& via, const schema& tables) {
  return std::make_unique<real_relay>(via, tables);
}

}  // namespace outboxlab::live::postgres
