// Each test is a sequence that was seen on PostgreSQL 15, with connections A, B and C stepped one statement at a time.

#include <gmock/gmock.h>

#include "model/outbox/servers/outbox_connections.hpp"
#include "sim/simulation.hpp"

namespace outboxlab::model::outbox {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

template <class Value>
using pending = std::shared_ptr<std::optional<result<Value>>>;

class Postgres : public testing::Test {
 protected:
  /// A process with a connection of each sort.
  struct client {
    sim::node& host;
    std::unique_ptr<service_connection> writer;
    std::unique_ptr<relay_connection> reader;
  };

  Postgres() { world.start(); }
  ~Postgres() override { world.halt(); }

  client connect(int id) {
    sim::node& host = world.at(to_id<node_id>(id));
    return {host, connect_service(host, store, setup.costs), connect_relay(host, store, setup.costs)};
  }

  void wait(duration length = 10ms) {
    bool passed = false;
    world.at(world.now() + length, nullptr, [&passed] { passed = true; });
    while (!passed) {
      world.advance(1);
    }
  }

  /// Sends a statement, and leaves time for the reply, unless the statement waits.
  template <class Value>
  pending<Value> start(client& by, awaitable<result<Value>> call) {
    auto answer = std::make_shared<std::optional<result<Value>>>();
    by.host.spawn(keep_answer(std::move(call), answer));
    wait();
    return answer;
  }

  template <class Value>
  Value run(client& by, awaitable<result<Value>> call) {
    const result<Value> answer = start(by, std::move(call))->value();
    EXPECT_TRUE(answer.has_value());
    return answer ? *answer : Value{};
  }

  std::size_t insert(client& by) { return number(run(by, by.writer->insert({.id = message_id{1}})).id); }
  void commit(client& by, connection& on) { run(by, on.commit({})); }
  void add_rows(int count) {
    std::ranges::for_each(std::vector(static_cast<std::size_t>(count), &c), [this](client* by) { insert(*by); });
  }

  void mark(client& by, const std::vector<int>& rows, lease_token token = {}, bool check = false) {
    settlement outcome{.token = token, .check_token = check};
    std::ranges::transform(rows, std::back_inserter(outcome.sent), to_id<row_id, int>);
    run(by, by.reader->settle(outcome, {}));
  }

  static std::vector<std::size_t> ids(const batch& found) {
    std::vector<std::size_t> listed;
    std::ranges::transform(found.rows, std::back_inserter(listed),
                           [](const outbox_row& row) { return number(row.id); });
    return listed;
  }
  static std::vector<std::size_t> ids(const pending<batch>& found) { return ids(*found->value()); }

  std::vector<std::size_t> scan(client& by, const scan_query& query) { return ids(run(by, by.reader->scan(query))); }

  /// A begins and locks rows 1 and 2; B begins, asks for the same, and waits.
  pending<batch> contend() {
    a.reader->begin();
    EXPECT_THAT(scan(a, for_update), ElementsAre(1, 2));
    b.reader->begin();
    auto waiting = start(b, b.reader->scan(for_update));
    EXPECT_FALSE(waiting->has_value());
    return waiting;
  }

  static constexpr scan_query everything{.limit = 100};
  static constexpr scan_query for_update{.limit = 2, .locking = row_locking::wait};
  static constexpr scan_query skip_locked{.limit = 2, .locking = row_locking::skip};

  design setup{.relay = {.source = source_kind::cursor}, .costs = {{.timeout = 1h}}};
  sim::simulation world{4, {}};
  outbox_store store{world.at(node_id{0}), setup};
  client a = connect(1);
  client b = connect(2);
  client c = connect(3);

 private:
  template <class Value>
  static awaitable<void> keep_answer(awaitable<result<Value>> call, pending<Value> answer) {
    result<Value> value = co_await std::move(call);
    *answer = std::move(value);
  }
};

TEST_F(Postgres, IdsAreTakenBeforeCommitSoACursorSkipsARow) {
  a.writer->begin();
  EXPECT_EQ(insert(a), 1);
  EXPECT_EQ(insert(b), 2);
  EXPECT_THAT(ids(run(c, c.reader->read_cursor({.limit = 10}))), ElementsAre(2));
  run(c, c.reader->settle({.reached = position{0, row_id{2}}}, {}));
  commit(a, *a.writer);
  EXPECT_THAT(ids(run(c, c.reader->read_cursor({.limit = 10}))), IsEmpty());
  EXPECT_THAT(scan(c, everything), ElementsAre(1, 2));
}

TEST_F(Postgres, ARollbackUsesUpItsId) {
  a.writer->begin();
  insert(a);
  run(a, a.writer->rollback({}));
  EXPECT_EQ(insert(b), 2);
  EXPECT_THAT(scan(c, everything), ElementsAre(2));
}

TEST_F(Postgres, TheXminGuardShowsAHigherIdOfAnOlderTransactionFirst) {
  a.writer->begin();
  run(a, a.writer->change_key({}));
  b.writer->begin();
  EXPECT_EQ(insert(b), 1);
  EXPECT_EQ(insert(a), 2);
  commit(a, *a.writer);
  EXPECT_THAT(ids(run(c, c.reader->read_cursor({.limit = 10, .below_open_writers = true}))), ElementsAre(2));
}

TEST_F(Postgres, WithTheOutboxInsertFirstIdOrderIsNotVersionOrder) {
  a.writer->begin();
  b.writer->begin();
  EXPECT_EQ(insert(a), 1);
  EXPECT_EQ(insert(b), 2);
  EXPECT_EQ(run(b, b.writer->change_key({})), 1);
  const auto version_of_a = start(a, a.writer->change_key({}));
  EXPECT_FALSE(version_of_a->has_value());
  commit(b, *b.writer);
  EXPECT_EQ(*version_of_a->value(), 2);
}

TEST_F(Postgres, WithTheBusinessRowFirstTheOrdersAgree) {
  a.writer->begin();
  b.writer->begin();
  EXPECT_EQ(run(a, a.writer->change_key({})), 1);
  const auto version_of_b = start(b, b.writer->change_key({}));
  EXPECT_EQ(insert(a), 1);
  EXPECT_FALSE(version_of_b->has_value());
  commit(a, *a.writer);
  EXPECT_EQ(*version_of_b->value(), 2);
  EXPECT_EQ(insert(b), 2);
}

TEST_F(Postgres, ForUpdateRechecksEachRowAndRefillsItsLimit) {
  add_rows(6);
  const auto waiting = contend();
  mark(a, {1});
  commit(a, *a.reader);
  EXPECT_THAT(ids(waiting), ElementsAre(2, 3));
}

TEST_F(Postgres, ForUpdateGetsTheSameRowsAfterARollback) {
  add_rows(6);
  const auto waiting = contend();
  mark(a, {1, 2});
  run(a, a.reader->rollback({}));
  EXPECT_THAT(ids(waiting), ElementsAre(1, 2));
}

TEST_F(Postgres, AWaitingStatementKeepsItsSnapshot) {
  add_rows(2);
  const auto waiting = contend();
  add_rows(1);
  mark(a, {1, 2});
  commit(a, *a.reader);
  EXPECT_THAT(ids(waiting), IsEmpty());
}

TEST_F(Postgres, SkipLockedSharesOutRowsWithoutWaiting) {
  add_rows(5);
  a.reader->begin();
  b.reader->begin();
  EXPECT_THAT(scan(a, skip_locked), ElementsAre(1, 2));
  EXPECT_THAT(scan(b, skip_locked), ElementsAre(3, 4));
  EXPECT_THAT(scan(c, skip_locked), ElementsAre(5));
  EXPECT_THAT(scan(c, everything), ElementsAre(1, 2, 3, 4, 5));
  run(a, a.reader->rollback({}));
  EXPECT_THAT(scan(c, skip_locked), ElementsAre(1, 2));
  // Outside a transaction the lock ends with the statement.
  EXPECT_THAT(scan(a, skip_locked), ElementsAre(1, 2));
}

TEST_F(Postgres, ALeaseClaimWaitsOrSkipsAndTakesOtherRows) {
  add_rows(6);
  a.reader->begin();
  EXPECT_THAT(scan(a, {.limit = 2, .locking = row_locking::skip, .lease = 30s}), ElementsAre(1, 2));
  EXPECT_THAT(scan(c, {.limit = 2, .locking = row_locking::skip, .lease = 30s}), ElementsAre(3, 4));
  const auto waiting = start(b, b.reader->scan({.limit = 2, .locking = row_locking::wait, .lease = 30s}));
  EXPECT_FALSE(waiting->has_value());
  commit(a, *a.reader);
  EXPECT_THAT(ids(waiting), ElementsAre(5, 6));
}

TEST_F(Postgres, AfterATakeoverOnlyAnUncheckedMarkSucceeds) {
  constexpr scan_query claim{.locking = row_locking::skip, .lease = 30s};
  add_rows(1);
  const lease_token stale = run(a, a.reader->scan(claim)).token;
  EXPECT_THAT(scan(a, claim), IsEmpty());
  wait(30s);
  EXPECT_THAT(scan(b, claim), ElementsAre(1));
  mark(a, {1}, stale, true);
  wait(30s);
  EXPECT_THAT(scan(c, everything), ElementsAre(1));
  mark(a, {1}, stale, false);
  EXPECT_THAT(scan(c, everything), IsEmpty());
}

TEST_F(Postgres, AKilledClientLosesItsLocks) {
  add_rows(2);
  const auto waiting = contend();
  a.host.crash(1h);
  wait();
  EXPECT_THAT(ids(waiting), ElementsAre(1, 2));
}

TEST_F(Postgres, ASlowStatementOutlivesItsKilledClient) {
  setup.costs.statement = 3s;
  start(a, a.writer->insert({}));
  a.host.crash(1h);
  setup.costs.statement = 0s;
  wait(3s);
  EXPECT_THAT(scan(c, everything), ElementsAre(1));
}

TEST_F(Postgres, LocksStayUntilAKilledClientsStatementEnds) {
  add_rows(2);
  const auto waiting = contend();
  setup.costs.statement = 3s;
  start(a, a.reader->scan(everything));
  a.host.crash(1h);
  wait(2s);
  EXPECT_FALSE(waiting->has_value());
  wait(1s);
  EXPECT_THAT(ids(waiting), ElementsAre(1, 2));
}

TEST_F(Postgres, APausedClientKeepsItsLocksAndCommitsLater) {
  add_rows(4);
  a.reader->begin();
  scan(a, skip_locked);
  mark(a, {1, 2});
  a.host.pause(3s);
  EXPECT_THAT(scan(b, skip_locked), ElementsAre(3, 4));
  wait(3s);
  commit(a, *a.reader);
  EXPECT_THAT(scan(b, everything), ElementsAre(3, 4));
}

TEST_F(Postgres, AnAbandonedConnectionIsRolledBackOnceTheNetworkHeals) {
  add_rows(2);
  const auto waiting = contend();
  a.host.split(5s);
  a.host.crash(1h);
  wait(4s);
  EXPECT_FALSE(waiting->has_value());
  wait(2s);
  EXPECT_THAT(ids(waiting), ElementsAre(1, 2));
}

TEST_F(Postgres, ACrashOfTheDatabaseFailsTheCommitOfAnOpenTransaction) {
  a.writer->begin();
  insert(a);
  store.engine().host().crash(1ms);
  wait();
  EXPECT_FALSE(start(a, a.writer->commit({}))->value().has_value());
  EXPECT_THAT(scan(c, everything), IsEmpty());
}

}  // namespace
}  // namespace outboxlab::model::outbox
